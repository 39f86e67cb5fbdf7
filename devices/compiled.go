package devices

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/dex"
)

// ListPreverifiedClasses lists the classes that Dalvik's dexopt flagged when the app was installed.
func (a *App) ListPreverifiedClasses(ctx context.Context) ([]string, error) {
	odex, err := a.pullCompiledFile(ctx)
	if err != nil {
		return nil, err
	}
	return parsePreverifiedClasses(odex)
}

// classIsPreverified is Dalvik's CLASS_ISPREVERIFIED, which dexopt adds to a class's access flags.
const classIsPreverified = 0x10000

func parsePreverifiedClasses(odex []byte) ([]string, error) {
	if len(odex) < 16 || !bytes.HasPrefix(odex, []byte("dey\n")) {
		return nil, fmt.Errorf("%w: the app has no Dalvik odex", ErrUnsupported)
	}
	offset, size := uint64(binary.LittleEndian.Uint32(odex[8:])), uint64(binary.LittleEndian.Uint32(odex[12:]))
	if offset+size > uint64(len(odex)) {
		return nil, errors.New("the app's odex is truncated")
	}
	file, err := dex.Parse(odex[offset : offset+size])
	if err != nil {
		return nil, fmt.Errorf("the app's odex: %w", err)
	}
	var names []string
	for i := range file.NumClasses() {
		if def := file.ClassDef(i); def.Access&classIsPreverified != 0 {
			names = append(names, dex.ToJavaName(file.Type(def.Type)))
		}
	}
	return names, nil
}

var (
	oatCommand = regexp.MustCompile(`dex2oat-cmdline\x00([^\x00]*)`)
	filterFlag = regexp.MustCompile(`--compiler-filter=(\S+)`)
)

// readOatFilter reads the filter from the command line that dex2oat keeps in the oat file's header.
func (a *App) readOatFilter(ctx context.Context) (string, error) {
	oat, err := a.pullCompiledFile(ctx)
	if err != nil {
		return "", err
	}
	command := oatCommand.FindSubmatch(oat)
	if command == nil {
		return "none", nil
	}
	flags := filterFlag.FindAllSubmatch(command[1], -1)
	if flags == nil {
		return "speed", nil // dex2oat's default
	}
	return string(flags[len(flags)-1][1]), nil
}

// pullCompiledFile reads the app's odex or oat file, up to API 23. Its directory cannot be listed without root, but an
// app's path always ends in -1 or -2.
func (a *App) pullCompiledFile(ctx context.Context) ([]byte, error) {
	pattern := "/data/dalvik-cache/ISA/data@app@NAME@base.apk@classes.dex"
	if a.device.API < apilevel.ART {
		pattern = "/data/dalvik-cache/data@app@NAME.apk@classes.dex"
	} else if a.device.API == apilevel.Marshmallow {
		pattern = "/data/app/NAME/oat/ISA/base.odex"
	}
	isa := cmp.Or(map[string]string{"armeabi": "arm", "armeabi-v7a": "arm", "arm64-v8a": "arm64"}[a.device.ABI],
		a.device.ABI)
	ctx, cancel := a.device.withTimeout(ctx, toolTimeout)
	defer cancel()
	for _, suffix := range []string{"-1", "-2"} {
		data, err := a.device.client.Pull(ctx, strings.NewReplacer("ISA", isa, "NAME", a.Package+suffix).Replace(pattern))
		if errors.Is(err, fs.ErrPermission) {
			return nil, fmt.Errorf("%w: reading the app's compiled code (%w)", ErrUnsupported, err)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return data, err
		}
	}
	return nil, fmt.Errorf("%w: the app has no compiled code at %s", ErrUnsupported, pattern)
}

// readDumpsysFilter reads the filter from the package manager, from API 24.
func (a *App) readDumpsysFilter(ctx context.Context) (string, error) {
	dump, err := a.device.Shell(ctx, adb.Quote("dumpsys", "package", a.Package))
	if err != nil {
		return "", err
	}
	// API 24 to 27 wrap long lines, in mid-word too.
	_, state, _ := strings.Cut(strings.Join(strings.Fields(dump), ""), "Dexoptstate:")
	_, state, found := strings.Cut(state, "["+a.Package+"]")
	if !found {
		// dumpsys returns up on a busy system after 10 s, and exits with 0.
		return "", fmt.Errorf("dumpsys package shows no Dexopt state for %s", a.Package)
	}
	return parseDexoptState(state), nil
}

var (
	// firstState is that of the main APK in its main instruction set, which is the code that runs.
	firstState = regexp.MustCompile(`\[[^\[\]]*\]`)
	// The forms of API 24 and 25 (DexFile_getDexFileStatus), 26 and 27 (GetStatusDump), and 28 on.
	stateForms = []*regexp.Regexp{
		regexp.MustCompile(`^\[compilation_filter=(?P<filter>[\w-]+),status=(?P<status>\w+)\]`),
		regexp.MustCompile(`^\[status=(?P<status>\w+),compilation_filter=(?P<filter>[\w-]+)\]`),
		regexp.MustCompile(`^\[status=(?P<filter>[\w-]+)(?P<status>)\]`),
	}
)

func parseDexoptState(states string) string {
	state := firstState.FindString(states)
	for _, form := range stateForms {
		match := form.FindStringSubmatch(state)
		if match == nil {
			continue
		}
		// Until API 27 the filter is also given for a file that the runtime will not use.
		filter, status := match[form.SubexpIndex("filter")], match[form.SubexpIndex("status")]
		if status != "" && status != "kOatUpToDate" {
			return filter + " (" + status + ")"
		}
		return filter
	}
	return "none"
}
