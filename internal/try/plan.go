// Package try tests a prebuilt app and its patch on a device: it installs the app, reproduces the bug,
// applies the patch, restarts the app and compiles it. The user's own probe reports which code ran.
package try

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/schemes"
)

// Plan describes one run. Commands run in the device's shell, where $PACKAGE is the app, $PATCH the
// delivered file and $SCRATCH a temporary directory that is removed afterwards.
type Plan struct {
	Scheme schemes.Description
	Base   *patchfile.File
	// Patch is delivered as it is, so its format does not matter.
	Patch     []byte
	PatchName string

	Delivery
	Probe

	SetUp        []string      // commands for after the install
	Start        string        // the command that starts the app; by default its launcher activity
	Restarts     int           // how often the patch must work after a restart
	MatchTimeout time.Duration // for a pattern to match
	SettleDelay  time.Duration // after each step, to detect a late crash
	// Command is the command line that runs the plan again, without its device.
	Command []string

	profileClasses []string // the classes for the app image
	testRunner     string   // the component of Test, as `am instrument` names it
}

// Delivery describes how the patch reaches the app.
type Delivery struct {
	Push    string   // where the file goes; by default into $SCRATCH
	Apply   []string // commands that make the running app apply it
	Reapply bool     // they are needed after every start
	Hot     bool     // it must work without a restart
	// Applied and Refused match the status that the SDK logs. It is recorded, but proves no fix.
	Applied, Refused *regexp.Regexp
}

// Probe distinguishes the fixed code from the old, by patterns or by an instrumentation test.
type Probe struct {
	Commands []string // run after each start; patterns see their output as well as the log
	Expect   *regexp.Regexp
	Bug      *regexp.Regexp // may be nil, and then the bug is that Expect does not match

	Test      *patchfile.File
	TestClass string
}

// defaultDeliveries describes what each SDK does in every app.
var defaultDeliveries = map[string]Delivery{
	"tinker": {
		Applied: regexp.MustCompile(`onPatchResult.*success: ?true`),
		Refused: regexp.MustCompile(`onPatchResult.*success: ?false`),
	},
	"andfix": {Hot: true},
	"robust": {
		Hot: true, Reapply: true,
		Applied: regexp.MustCompile(`apply result true`), Refused: regexp.MustCompile(`apply result false`),
	},
}

// GetDefaultDelivery returns the defaults for a scheme. They are empty for most.
func GetDefaultDelivery(scheme string) Delivery { return defaultDeliveries[strings.ToLower(scheme)] }

// Prepare checks the plan, and fills in its defaults.
func (p *Plan) Prepare(patchPath string) error {
	switch {
	case p.Base.Manifest == nil:
		return fmt.Errorf("%s has no AndroidManifest.xml, so it cannot be installed", p.Base.Path)
	case len(p.Patch) == 0:
		return fmt.Errorf("%s: the file is empty", patchPath)
	case (p.Test == nil) == (p.Expect == nil):
		return errors.New("name one probe: --expect with a pattern for the fixed code, or --test with an instrumentation APK")
	case p.Test != nil && (p.Bug != nil || p.Commands != nil):
		return errors.New("--bug and --probe go with --expect, not with --test")
	case p.Restarts < 1 || p.MatchTimeout <= 0 || p.SettleDelay < 0:
		return errors.New("--restarts and --wait must be above 0, and --settle not below")
	case p.Push != "" && (!path.IsAbs(p.Push) || path.Clean(p.Push) != p.Push):
		return fmt.Errorf("--push %q is not the full path of a file", p.Push)
	}
	if p.Test != nil {
		m := cmp.Or(p.Test.Manifest, new(apk.Manifest))
		index := slices.IndexFunc(m.Components, func(c apk.Component) bool { return c.Kind == "instrumentation" })
		if index < 0 || m.Package == p.Base.Manifest.Package {
			return fmt.Errorf("%s is not a test APK: it declares no instrumentation in a package of its own", p.Test.Path)
		}
		p.testRunner = m.Package + "/" + m.Components[index].Name
	}
	if p.Start == "" {
		index := slices.IndexFunc(p.Base.Manifest.Components, func(c apk.Component) bool {
			return c.Enabled && slices.Contains(c.Categories, "android.intent.category.LAUNCHER")
		})
		if index < 0 {
			return fmt.Errorf("%s has no launcher activity; pass its start command with --start", p.Base.Path)
		}
		p.Start = adb.Quote("am", "start", "-W", "-n", p.Base.Manifest.Package+"/"+p.Base.Manifest.Components[index].Name)
	}
	p.PatchName = "patch" + extensionPattern.FindString(filepath.Ext(patchPath))
	// The worst-case profile names the patched classes. For an unreadable patch format it names all classes.
	classes := p.Base.Classes()
	if patch, err := patchfile.OpenPatch(patchPath, p.Base); err == nil && patch.Format != patchfile.Robust {
		classes = patch.Classes()
	}
	for _, name := range classes[:min(len(classes), maxProfileClasses)] {
		p.profileClasses = append(p.profileClasses, dex.ToJavaName(name))
	}
	return nil
}

const maxProfileClasses = 4000

var extensionPattern = regexp.MustCompile(`^\.\w{1,16}$`)
