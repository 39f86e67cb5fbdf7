package engine

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/artprofile"
	"github.com/patchproof/patchproof/internal/model/link"
	"github.com/patchproof/patchproof/internal/model/oat"
)

const (
	dexoptFailed    = 255
	firstDescriptor = 3
	// profileMagic starts what the model's profman writes: the text that it was given.
	profileMagic = "pro\x00txt\x00"
)

// getDescriptorPath returns the path of the inherited descriptor number, or "".
func (p *process) getDescriptorPath(number string) string {
	if n, _ := strconv.Atoi(number); n >= firstDescriptor && n-firstDescriptor < len(p.cmd.Files) {
		return p.cmd.Files[n-firstDescriptor].Path
	}
	return ""
}

func runDexopt(p *process) (int, error) {
	job := oat.Job{Filter: "dexopt"}
	switch args := p.cmd.Args[1:]; {
	case len(args) == 5 && args[0] == "--zip":
		job.Input, job.Output, job.Location = p.getDescriptorPath(args[1]), p.getDescriptorPath(args[2]), args[3]
		job.NoVerify, job.NoOptimize = strings.Contains(args[4], "v=n"), strings.Contains(args[4], "o=n")
	case len(args) == 3 && args[0] == "--dex":
		job.Input, job.Output = args[1], args[2]
	default:
		return 1, errors.New("usage: dexopt --zip ZIP-FD ODEX-FD NAME FLAGS")
	}
	if err := p.machine.platform.Compiler.Compile(p.permissionFS, job); err != nil {
		return dexoptFailed, err
	}
	return 0, nil
}

// flagValues holds the --name=value arguments of dex2oat or profman. Like the real programs, it accepts a
// flag that has no effect on what is modeled, such as the instruction set's features.
type flagValues map[string]string

func parseFlags(args []string) flagValues {
	f := flagValues{}
	for i := 0; i < len(args); i++ {
		name, value, _ := strings.Cut(args[i], "=")
		if name == "--runtime-arg" && i+1 < len(args) {
			i++
			if args[i] == "-classpath" && i+2 < len(args) {
				i += 2
				name, value = "-classpath", args[i]
			}
		}
		f[name] = value
	}
	return f
}

// getFlagPath returns the path in the flag byName, or else that of the descriptor in the flag byDescriptor.
func (p *process) getFlagPath(f flagValues, byName, byDescriptor string) string {
	return cmp.Or(f[byName], p.getDescriptorPath(f[byDescriptor]))
}

func runDex2oat(p *process) (int, error) {
	f := parseFlags(p.cmd.Args[1:])
	job := oat.Job{
		Input:       p.getFlagPath(f, "--dex-file", "--zip-fd"),
		Output:      p.getFlagPath(f, "--oat-file", "--oat-fd"),
		Vdex:        p.getFlagPath(f, "--output-vdex", "--output-vdex-fd"),
		Image:       p.getFlagPath(f, "--app-image-file", "--app-image-fd"),
		Location:    cmp.Or(f["--zip-location"], f["--dex-location"]),
		Filter:      f["--compiler-filter"],
		Context:     cmp.Or(f["--class-loader-context"], f["-classpath"]),
		ISA:         cmp.Or(f["--instruction-set"], p.machine.release.ISA),
		CommandLine: strings.Join(p.cmd.Args[1:], " "),
	}
	_, job.Debuggable = f["--debuggable"]
	if job.Input == "" || job.Output == "" {
		return 1, errors.New("input must be supplied with --dex-file or --zip-fd, and output with --oat-file or --oat-fd")
	}
	if units, ok := f["--inline-max-code-units"]; ok {
		n, err := strconv.Atoi(units)
		if err != nil {
			return 1, fmt.Errorf("--inline-max-code-units=%s: not a number", units)
		}
		job.InlineMaxCodeUnits = &n
	}
	var err error
	if name := p.getFlagPath(f, "--profile-file", "--profile-file-fd"); name != "" {
		if job.Profile, err = p.readProfile(name, job.Input); err != nil {
			return 1, fmt.Errorf("%s: %w", name, err)
		}
	}
	if err := p.machine.platform.Compiler.Compile(p.permissionFS, job); err != nil {
		return 1, err
	}
	return 0, nil
}

func (p *process) readProfile(name, input string) (*link.Profile, error) {
	data, err := p.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var parsed artprofile.Profile
	if text, ok := bytes.CutPrefix(data, []byte(profileMagic)); ok || len(data) == 0 {
		parsed, err = artprofile.ParseText(text)
	} else {
		parsed, err = p.parseBinaryProfile(data, input)
	}
	profile := &link.Profile{Classes: parsed.Classes}
	for _, method := range parsed.Methods {
		profile.Methods = append(profile.Methods, method.String())
	}
	return profile, err
}

func (p *process) parseBinaryProfile(data []byte, input string) (artprofile.Profile, error) {
	zip, err := p.ReadFile(input)
	if err != nil {
		return artprofile.Profile{}, err
	}
	archive, err := apk.Open(zip)
	if err != nil {
		return artprofile.Profile{}, err
	}
	return artprofile.ParseBinary(data, archive)
}

func runProfman(p *process) (int, error) {
	if err := createProfile(p, parseFlags(p.cmd.Args[1:])); err != nil {
		return 1, err
	}
	return 0, nil
}

func createProfile(p *process, f flagValues) error {
	list := f["--create-profile-from"]
	output := p.getFlagPath(f, "--reference-profile-file", "--reference-profile-file-fd")
	if p.machine.release.API < apilevel.Oreo || list == "" || output == "" {
		return errors.New("the model has only --create-profile-from with --apk and --reference-profile-file, from API 26")
	}
	if _, err := p.machine.platform.Compiler.ReadDexFiles(p.permissionFS,
		p.getFlagPath(f, "--apk", "--apk-fd")); err != nil {
		return err
	}
	text, err := p.ReadFile(list)
	if err != nil {
		return err
	}
	if _, err := artprofile.ParseText(text); err != nil {
		return fmt.Errorf("%s: %w", list, err)
	}
	return p.WriteFile(output, append([]byte(profileMagic), text...), 0o644)
}
