package vm

import (
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/model/link"
	"github.com/patchproof/patchproof/internal/model/oat"
)

// This file has the work that the runtime does on threads of its own.

// VerifyInBackground follows OatFileManager::RunBackgroundVerification for loader, which has just been constructed and
// is described by chain. On a device the task races with the constructor's caller and usually loads its first class
// earlier, which binds the dex file to loader. Here the task always completes first.
func (t *Thread) VerifyInBackground(loader *Loader, chain []LoaderPath) {
	p := t.Process
	if p.TargetSDK < apilevel.Q || p.DataDir == "" || !link.HasLoaderContext(toLinkChain(chain)) {
		return
	}
	for _, d := range chain[0].Dex {
		opened := d.bytecode
		if opened.Compilation != nil || opened.HasVdex || !strings.HasPrefix(d.Location, p.DataDir) {
			continue
		}
		for _, name := range d.ListClassNames() {
			if c := t.tryFindClass(loader, name); c != nil && c.Dex == d {
				t.Try(func() { t.verifyClass(c) })
			}
		}
		if d != d.group[len(d.group)-1] {
			continue
		}
		if err := oat.WriteVerifiedVdex(t.newOatRequest(""), opened); err != nil {
			p.log('E', "Could not write anonymous vdex: %v", err)
		}
	}
}

// CompleteStartup follows StartupCompletedTask. If the primary APK has no machine code, it writes the APK's classes
// that are loaded into an app image, which the next process loads with the APK.
func (t *Thread) CompleteStartup() {
	p := t.Process
	i := slices.IndexFunc(p.dex, func(d *Dex) bool { return d.Location == p.PrimaryAPK && d.loader != nil })
	if i < 0 {
		return
	}
	d := p.dex[i]
	if d.code.Context == "" || d.code.Image != nil && !p.rules.ExtendsRuntimeImage {
		return
	}
	var canEmit func(c *Class) bool
	canEmit = func(c *Class) bool {
		return c.link.IsBoot || slices.Contains(d.group, c.Dex) && c.state >= loaded && c.state != failed &&
			canEmit(c.Super) && !slices.ContainsFunc(c.Interfaces, func(k *Class) bool { return !canEmit(k) })
	}
	var names []string
	for name, c := range d.loader.classes {
		if c.state >= loaded && !c.link.IsBoot && canEmit(c) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	if err := oat.WriteRuntimeImage(t.newOatRequest(""), d.code, names); err != nil {
		p.log('D', "Could not write temporary image to disk: %v", err)
	}
}
