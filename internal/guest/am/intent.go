package am

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/guest/pm"
)

// The flags of an intent that the guest acts on.
const (
	includeStopped     = 0x20
	receiverForeground = 0x10000000
)

type intent struct {
	action, pkg, class string
	categories         []string
	flags              int
	extras             fields // triples of type, key and value
}

// flattenToShortString is ComponentName.flattenToShortString.
func flattenToShortString(pkg, class string) string {
	if strings.HasPrefix(class, pkg+".") {
		class = class[len(pkg):]
	}
	return pkg + "/" + class
}

func (in *intent) String() string {
	text := "Intent {"
	if in.action != "" {
		text += " act=" + in.action
	}
	if len(in.categories) > 0 {
		text += " cat=[" + strings.Join(in.categories, ",") + "]"
	}
	if in.flags != 0 {
		text += fmt.Sprintf(" flg=%#x", uint32(in.flags))
	}
	if in.class != "" {
		text += " cmp=" + flattenToShortString(in.pkg, in.class)
	} else if in.pkg != "" {
		text += " pkg=" + in.pkg
	}
	if len(in.extras) > 0 {
		text += " (has extras)"
	}
	return text + " }"
}

// options is an am command line: an intent, and the switches around it.
type options struct {
	intent
	wait, stop bool
}

// arity is the number of arguments that each of am's options takes.
var arity = map[string]int{
	"-W": 0, "-S": 0, "--include-stopped-packages": 0, "--receiver-foreground": 0,
	"-a": 1, "-c": 1, "-n": 1, "-p": 1, "-f": 1, "--user": 1, "--esn": 1,
	"-e": 2, "--es": 2, "--ei": 2, "--el": 2, "--ef": 2, "--ez": 2,
}

func parseOptions(api int, args []string) (*options, error) {
	o := &options{}
	for len(args) > 0 {
		name := args[0]
		count, known := arity[name]
		if !strings.HasPrefix(name, "-") {
			// A bare argument is a component or a package.
			name, count, known = "-p", 1, true
			if strings.Contains(args[0], "/") {
				name = "-n"
			}
		} else {
			args = args[1:]
		}
		switch {
		case !known || name == "--receiver-foreground" && api < apilevel.ART:
			return nil, fmt.Errorf("unknown option: %s", name)
		case len(args) < count:
			return nil, fmt.Errorf("argument expected after %q", name)
		}
		if err := o.setOption(name, args[:count]); err != nil {
			return nil, err
		}
		args = args[count:]
	}
	if o.action == "" && o.pkg == "" {
		return nil, errors.New("no intent supplied")
	}
	return o, nil
}

func (o *options) setOption(name string, values []string) error {
	switch name {
	case "-W":
		o.wait = true
	case "-S":
		o.stop = true
	case "--include-stopped-packages":
		o.flags |= includeStopped
	case "--receiver-foreground":
		o.flags |= receiverForeground
	case "--user":
	case "-a":
		o.action = values[0]
	case "-c":
		o.categories = append(o.categories, values[0])
	case "-p":
		o.pkg = values[0]
	case "-n":
		o.pkg, o.class, _ = strings.Cut(values[0], "/")
		if o.class == "" {
			return fmt.Errorf("bad component name: %s", values[0])
		}
		if o.class[0] == '.' {
			o.class = o.pkg + o.class
		}
	case "-f":
		flags, err := strconv.ParseInt(values[0], 0, 32)
		o.flags = int(flags)
		return err
	case "--esn":
		o.extras = append(o.extras.appendText("s", values[0]), null)
	default:
		kind := strings.TrimPrefix(strings.TrimLeft(name, "-"), "e")
		value, err := normalizeExtra(kind, values[1])
		o.extras = o.extras.appendText(cmp.Or(kind, "s"), values[0], value)
		return err
	}
	return nil
}

// normalizeExtra returns a value in the form that Fields.java parses for its type.
func normalizeExtra(kind, text string) (string, error) {
	switch kind {
	case "i":
		n, err := strconv.ParseInt(text, 0, 32)
		return strconv.FormatInt(n, 10), err
	case "l":
		n, err := strconv.ParseInt(text, 10, 64)
		return strconv.FormatInt(n, 10), err
	case "f":
		_, err := strconv.ParseFloat(text, 32)
		return text, err
	case "z":
		b, err := strconv.ParseBool(text)
		return strconv.FormatBool(b), err
	}
	return text, nil
}

// target is a component of an installed package.
type target struct {
	app *pm.Package
	*apk.Component
}

func (t target) String() string { return flattenToShortString(t.app.Package, t.Name) }

// resolveIntent returns the components of a kind that an intent reaches.
func (m *Manager) resolveIntent(kind string, in *intent) (targets []target) {
	var apps []*pm.Package
	if in.pkg == "" {
		apps = m.packages.ListPackages()
	} else if app := m.packages.FindPackage(in.pkg); app != nil {
		apps = append(apps, app)
	}
	for _, app := range apps {
		if kind == receiver && in.class == "" && in.flags&includeStopped == 0 && app.Stopped.Load() {
			continue
		}
		for i := range app.Components {
			if c := &app.Components[i]; c.Kind == kind && c.Enabled && in.matchesComponent(c) {
				targets = append(targets, target{app, c})
			}
		}
	}
	return targets
}

func (in *intent) matchesComponent(c *apk.Component) bool {
	if in.class != "" {
		return in.class == c.Name
	}
	missing := func(category string) bool { return !slices.Contains(c.Categories, category) }
	return (slices.Contains(c.Actions, in.action) || in.action == "" && len(c.Actions) > 0) &&
		!slices.ContainsFunc(in.categories, missing)
}
