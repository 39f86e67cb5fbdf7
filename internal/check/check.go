// Package check predicts, without a device, the failures that a patch causes in an installed app.
//
// For each API level it gets from package link the offsets, slots and inlined methods that dexopt or dex2oat
// compiled into the app, and compares them with the classes as they link after the patch. An index of
// references limits this to the few methods that the patch can affect.
package check

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/artprofile"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/android/proguard"
	"github.com/patchproof/patchproof/internal/model/link"
)

// Options describe where and how the patch is used. The zero value is valid.
type Options struct {
	APIs      []int     // by default every level on which the app can be installed
	Technique Technique // by default that of the patch's format
	TargetSDK int       // by default the manifest's
	// Mapping and FixedMapping are those of the base and of the build that the patch comes from.
	Mapping, FixedMapping *proguard.Mapping
	Profile               *artprofile.Profile // nil if any class may be in the app image
	Loaded                []string            // names or descriptors of more classes that load before the patch
	// AllowsSampling lets the check of a large patch omit findings about compiled callers, on a level that has some.
	AllowsSampling bool

	acceptsMovedNames bool // a known rule may accept a MovedName, which therefore must not end the check
}

// checker contains the state that all API levels share.
type checker struct {
	Options
	patchFile   *patchfile.Patch
	traits      techniqueTraits
	installed   link.AppFlags
	base, patch *dexInput

	edits           map[string]*classEdit  // by the name of each class that the patch adds or changes
	editedClasses   []string               // the keys of edits, sorted
	swappedMethods  map[dex.MethodRef]bool // the methods that a method swap names; nil if it names none
	subtypes        map[string][]string    // the direct subtypes of each class, in the base or the patch
	startup         startupState
	hasUnknownNames bool // the fix has other names than the base, and no mapping
	isFixing        bool // the patch is the output of Fix

	mu             sync.Mutex
	staleCodeCache map[string]*staleCode
}

// Check reports the hazards of applying patch to base. It returns an error for invalid input.
func Check(ctx context.Context, base *patchfile.File, patch *patchfile.Patch, options Options) (*Report, error) {
	traits, err := options.selectTechnique(patch)
	if err != nil {
		return nil, err
	}
	shipped, changed, err := selectShippedCode(base, patch, traits)
	if err != nil {
		return nil, err
	}
	c, err := newChecker(newDexInput(base), patch, shipped, changed, options)
	if err != nil {
		return nil, err
	}
	return c.checkAllLevels(ctx)
}

// newChecker returns a checker of shipped, the code that is delivered for patch, in which the classes in changed differ
// from base. options.Technique must be set.
func newChecker(base *dexInput, patch *patchfile.Patch, shipped *patchfile.File, changed []string,
	options Options) (c *checker, err error) {
	c = &checker{Options: options, patchFile: patch, traits: techniques[options.Technique], base: base,
		patch: newDexInput(shipped), staleCodeCache: map[string]*staleCode{}}
	if c.traits.swapsMethods && slices.ContainsFunc(patch.Targets, func(t dex.MethodRef) bool { return t.Name != "" }) {
		c.swappedMethods = newSet(patch.Targets)
	}
	minAPI := apilevel.Min()
	if m := base.Manifest; m != nil {
		c.installed, minAPI = link.AppFlags{Debuggable: m.Debuggable, SafeMode: m.VMSafeMode}, max(minAPI, m.MinSDK)
		if c.TargetSDK == 0 {
			c.TargetSDK = m.TargetSDK
		}
	}
	if c.APIs, err = selectLevels(c.APIs, minAPI); err != nil {
		return nil, err
	}
	c.Loaded = slices.Clone(c.Loaded)
	for i, name := range c.Loaded {
		if !strings.HasSuffix(name, ";") {
			c.Loaded[i] = dex.ToDescriptor(name)
		}
		if base.findDef(c.Loaded[i]) == nil {
			return nil, fmt.Errorf("%s has no class %s", base.Path, dex.ToJavaName(c.Loaded[i]))
		}
	}
	var group errgroup.Group
	group.Go(base.buildIndexes)
	group.Go(c.patch.buildIndexes)
	c.findSubtypes()
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return c, c.findEdits(changed)
}

// selectLevels returns requested, sorted, or by default every level from minAPI except Android Wear's.
func selectLevels(requested []int, minAPI int) ([]int, error) {
	if len(requested) == 0 {
		return apilevel.Select(func(level apilevel.Level) bool {
			return level.API >= min(minAPI, apilevel.Max()) && level.API != apilevel.KitKatWatch
		}), nil
	}
	apis := mergeSorted(requested)
	return apis, validateLevels(apis...)
}

func validateLevels(apis ...int) error {
	if i := slices.IndexFunc(apis, func(api int) bool { return getRules(api) == nil }); i >= 0 {
		return fmt.Errorf("there are rules from API %d, not for %d", apilevel.Min(), apis[i])
	}
	return nil
}

// getRules returns a copy of the rules of api, which for an unknown later level are the newest, or nil if there are
// none.
func getRules(api int) *link.Rules {
	rules, _ := link.GetRules(min(api, apilevel.Max()))
	return rules
}

func (c *checker) checkAllLevels(ctx context.Context) (*Report, error) {
	common := &levelChecker{checker: c, apis: c.APIs}
	common.attachLinker(newLinker(getRules(apilevel.Max()), c.base, c.patch))
	if newest := c.APIs[len(c.APIs)-1]; newest > apilevel.Max() {
		common.addNote("API %d is newer than this patchproof. Levels above %d are checked by its rules.", newest,
			apilevel.Max())
	}
	common.findStartupClasses()
	levels := []*levelChecker{common}
	if common.checkMovedNames() && !c.acceptsMovedNames {
		common.checkPackaging()
		return c.buildReport(levels), nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxParallel))
	for _, layoutGroup := range slices.Backward(groupConsecutive(c.APIs, computeLayoutKey)) {
		members := mapSlice(groupConsecutive(layoutGroup, c.computeCompileKey), func(apis []int) *levelChecker {
			return &levelChecker{checker: c, apis: apis}
		})
		levels = slices.Insert(levels, 1, members...)
		first := len(levels) == 1+len(members)
		group.Go(func() error {
			var linker *link.Linker
			if first {
				shared := common.Linker
				common.runCommonChecks()
				common.releaseLinker()
				if computeLayoutKey(layoutGroup[0]) == computeLayoutKey(apilevel.Max()) {
					linker = shared
				}
			}
			return checkLevelGroup(ctx, members, linker)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return c.buildReport(levels), nil
}

// maxParallel bounds the levels in memory at once.
const maxParallel = 4

// checkLevelGroup checks levels, which have the same class layout, in sequence, so that linker links each class once
// for all of them. It creates a linker if linker is nil.
func checkLevelGroup(ctx context.Context, levels []*levelChecker, linker *link.Linker) error {
	latest := map[*link.Dex]*link.Compilation{}
	var merged findingSet // most findings recur on every level
	defer func() { levels[0].findings = merged.list }()
	for _, l := range levels {
		if err := ctx.Err(); err != nil {
			return err
		}
		rules := getRules(l.apis[0])
		if linker == nil {
			linker = newLinker(rules, l.base, l.patch)
		}
		linker.Rules, l.latest = rules, latest
		l.attachLinker(linker)
		l.runChecks()
		l.releaseLinker()
		merged.add(l.findings)
		l.findings = nil
	}
	return nil
}

// groupConsecutive splits apis into runs of consecutive elements with the same key.
func groupConsecutive[K any](apis []int, key func(api int) K) (runs [][]int) {
	for i, api := range apis {
		if i == 0 || !reflect.DeepEqual(key(api), key(apis[i-1])) {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], api)
	}
	return runs
}

// computeLayoutKey returns the rules of api that determine how a class is linked.
func computeLayoutKey(api int) any {
	r := getRules(api)
	return [...]any{findRecordLevel(api), r.Dalvik, r.Backend, r.Layout, r.SmallestGapFirst, r.ClassHeader, r.IMTSize,
		r.IMTByName, r.IMTDefaultsByIndex, r.BestFitGaps}
}

// computeCompileKey returns the rules of api, without those that cannot affect this app. Levels without quickening
// are grouped with earlier ones, and reportCaller omits them from findings about quickened code.
func (c *checker) computeCompileKey(api int) any {
	r := getRules(api)
	key := []any{r, len(r.ListCompileStates(c.installed)), r.GetsAppImage(c.installed), r.InlinesFromProfile(c.installed),
		c.usesNewLoader(api)}
	for _, d := range c.patch.Dex {
		key = append(key, r.SupportsDexVersion(d.Version))
	}
	r.API, r.Acceptance, r.LoaderFilter, r.Quickens, r.MaxDexVersion = 0, 0, "", false, 0
	r.OatVersion, r.ExtendsRuntimeImage = "", false
	r.CrossDexIsFatal = r.AbortsOnCrossDexFrame(c.TargetSDK)
	r.Inline.AnyDex = r.Inline.AnyDex && len(c.base.Dex)+len(c.patch.Dex) > 2
	return key
}

func (c *checker) findSubtypes() {
	c.subtypes = map[string][]string{}
	for _, d := range slices.Concat(c.base.Dex, c.patch.Dex) {
		for i := range d.NumClasses() {
			def := d.ClassDef(i)
			if c.isRemoved(d.Type(def.Type)) {
				continue
			}
			add := func(super uint32) { c.subtypes[d.Type(super)] = append(c.subtypes[d.Type(super)], d.Type(def.Type)) }
			add(def.Super)
			interfaces, _ := d.ReadInterfaces(def) // scan reports any error
			for j := range interfaces.Len() {
				add(interfaces.At(j))
			}
		}
	}
}

// addSubtypes returns names followed by all classes that extend or implement one of them.
func (c *checker) addSubtypes(names ...string) []string {
	all, seen := slices.Clone(names), newSet(names)
	for i := 0; i < len(all); i++ {
		for _, sub := range c.subtypes[all[i]] {
			if !seen[sub] {
				seen[sub], all = true, append(all, sub)
			}
		}
	}
	return all
}
