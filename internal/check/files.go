package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/fsutil"
)

// Request names the files of a check. They replace the mappings and the profile in Options. Without a path, a mapping
// or a profile is the one that the app contains.
type Request struct {
	Options
	BasePath, PatchPath, MappingPath, FixedMappingPath, ProfilePath, KnownPath string
	// IgnoresProfile ignores the baseline profile in the base.
	IgnoresProfile bool
	// FixPath, if set, is where the result of Fix is written. The report then describes that file.
	FixPath string
}

// CheckFiles reads the files of r and runs Check or Fix. It retunes the process's garbage collector until it returns.
func CheckFiles(ctx context.Context, r Request) (*Report, error) {
	var preload sync.WaitGroup
	preload.Go(preloadBootClasses)
	defer preload.Wait()
	defer tuneCollector()()
	rules, err := readKnownRules(r.KnownPath)
	if err != nil {
		return nil, err
	}
	r.acceptsMovedNames = slices.ContainsFunc(rules, func(rule knownRule) bool { return rule.kinds[MovedName] })
	base, err := patchfile.Open(r.BasePath)
	if err != nil {
		return nil, err
	}
	patch, err := patchfile.OpenPatch(r.PatchPath, base)
	if err != nil {
		return nil, err
	}
	var names inputNames
	if err := r.readMappings(base, patch, &names); err != nil {
		return nil, err
	}
	profileNotes, err := r.readProfile(base, &names)
	if err != nil {
		return nil, err
	}
	report, err := r.checkOrFix(ctx, base, patch)
	if err != nil {
		return nil, err
	}
	report.inputNames = names
	traits := techniques[report.Technique]
	if traits.shadowsClasses && !traits.replacesLoader && slices.Max(report.APIs) >= apilevel.Profiles {
		report.Notes = append(report.Notes, profileNotes...)
	}
	report.acceptKnownFindings(rules)
	return report, nil
}

func (r *Request) checkOrFix(ctx context.Context, base *patchfile.File, patch *patchfile.Patch) (*Report, error) {
	if r.FixPath == "" {
		return Check(ctx, base, patch, r.Options)
	}
	if err := fsutil.CheckNotInput(r.FixPath, r.BasePath, r.PatchPath, r.MappingPath, r.FixedMappingPath, r.ProfilePath,
		r.KnownPath); err != nil {
		return nil, fmt.Errorf("--fix %w", err)
	}
	report, err := Fix(ctx, base, patch, r.Options, r.FixPath)
	if err != nil {
		return nil, err
	}
	return report, fsutil.WriteOutput(r.FixPath, report.Fix.Jar)
}

// InspectRequest names the files of an inspection. Only Path is required.
type InspectRequest struct {
	Path, MappingPath string
	BasePath          string // the app that Path is a patch for; a Tinker patch cannot be read without it
	API               int    // by default the lowest level that can install the file
}

// InspectFile reads the files of r and runs Inspect.
func InspectFile(r InspectRequest) (*Inspection, error) {
	file, err := r.openFile()
	if err != nil {
		return nil, err
	}
	mapping, _, err := readBaseMapping(r.MappingPath, file)
	if err != nil {
		return nil, err
	}
	lowestAPI := apilevel.Min()
	if file.Manifest != nil {
		lowestAPI = min(max(lowestAPI, file.Manifest.MinSDK), apilevel.Max())
	}
	return Inspect(file, cmp.Or(r.API, lowestAPI), mapping)
}

func (r InspectRequest) openFile() (*patchfile.File, error) {
	file, err := patchfile.Open(cmp.Or(r.BasePath, r.Path))
	if err != nil || r.BasePath == "" {
		return file, err
	}
	patch, err := patchfile.OpenPatch(r.Path, file)
	switch {
	case err != nil:
		return nil, err
	case len(patch.Mismatches) > 0:
		return nil, fmt.Errorf("%s is not a patch for %s: %s", r.Path, r.BasePath, patch.Mismatches[0])
	}
	return patch.File, nil
}
