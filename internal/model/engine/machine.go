// Package engine is the built-in engine: it runs dalvikvm, dexopt, dex2oat and profman on the
// model of package vm, over files in memory.
package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest/disk"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/guest/framework"
	"github.com/patchproof/patchproof/internal/model/classlib"
	"github.com/patchproof/patchproof/internal/model/link"
	"github.com/patchproof/patchproof/internal/model/vm"
)

// diskBytes is the size of a device's storage.
const diskBytes = 1 << 30

// platforms has a function for each modeled API level that builds its platform once, for all devices.
var platforms = func() map[int]func() (*vm.Platform, error) {
	all := map[int]func() (*vm.Platform, error){}
	for _, api := range apilevel.Recorded() {
		all[api] = sync.OnceValues(func() (*vm.Platform, error) {
			frameworkDex, err := framework.BuildDex(api)
			if err != nil {
				return nil, err
			}
			library, err := classlib.New(api, frameworkDex)
			if err != nil {
				return nil, err
			}
			return vm.NewPlatform(api, library)
		})
	}
	return all
}()

// Machine is an engine.Engine.
type Machine struct {
	release  engine.Release
	platform *vm.Platform
	files    engine.FS
	running  sync.WaitGroup

	mu        sync.Mutex // guards what follows, and all that processes and clocks share
	closed    bool
	processes map[*process]struct{}
	clocks    map[string]*clock // by app
	locks     map[fileLock]bool // true if shared
}

// New returns an empty device of an API level.
func New(api int) (*Machine, error) {
	build, ok := platforms[api]
	if !ok {
		modeled := apilevel.Format(apilevel.Recorded())
		return nil, fmt.Errorf("the built-in runtime models API %s, not %d: use emulator:%[2]d", modeled, api)
	}
	platform, err := build()
	if err != nil {
		return nil, err
	}
	level, _ := apilevel.Find(api)
	abi, isa := "armeabi-v7a", "arm"
	if rules, _ := link.GetRules(api); rules.PointerSize == 8 {
		abi, isa = "x86_64", "x86_64"
	}
	return &Machine{
		release: engine.Release{
			Kind: "builtin", API: api, Version: level.RecordedVersion, ABI: abi, ISA: isa,
			Fingerprint: fmt.Sprintf("patchproof/builtin/model:%s/API%d/1:userdebug/test-keys", level.RecordedVersion, api),
		},
		platform: platform, files: disk.NewMemory(diskBytes),
		processes: map[*process]struct{}{}, clocks: map[string]*clock{}, locks: map[fileLock]bool{},
	}, nil
}

// Release describes the release that is modeled.
func (m *Machine) Release() engine.Release { return m.release }

// Files is the device's file system.
func (m *Machine) Files() engine.FS { return m.files }

// findProgram returns one of the runtime's programs, or nil if the release does not have it.
func (m *Machine) findProgram(name string) func(*process) (int, error) {
	switch api := m.release.API; {
	case name == "dalvikvm":
		return runDalvikVM
	case name == "dexopt" && api < apilevel.ART:
		return runDexopt
	case name == "dex2oat" && api >= apilevel.ART:
		return runDex2oat
	case name == "profman" && api >= apilevel.Nougat:
		return runProfman
	}
	return nil
}

// Start launches a program.
func (m *Machine) Start(ctx context.Context, cmd *engine.Command) (engine.Process, error) {
	if len(cmd.Args) == 0 || m.findProgram(cmd.Args[0]) == nil {
		return nil, fmt.Errorf("API %d has no program %q", m.release.API, strings.Join(cmd.Args[:min(1, len(cmd.Args))], ""))
	}
	if err := m.prepareDescriptors(cmd.Files); err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil, errors.New("the device is closed")
	}
	p := newProcess(ctx, m, cmd)
	m.processes[p] = struct{}{}
	m.running.Go(func() { p.run(m.findProgram(cmd.Args[0])) })
	return p, nil
}

// prepareDescriptors truncates the files of writable descriptors, and checks that the others exist.
func (m *Machine) prepareDescriptors(descriptors []engine.Descriptor) (err error) {
	for _, d := range descriptors {
		if d.Write {
			err = m.files.WriteFile(d.Path, nil, 0o644)
		} else {
			_, err = m.files.Stat(d.Path)
		}
		if err != nil {
			break
		}
	}
	return err
}

// Close kills every process and waits for it.
func (m *Machine) Close() error {
	m.mu.Lock()
	m.closed = true
	for p := range m.processes {
		p.Kill()
	}
	m.mu.Unlock()
	m.running.Wait()
	return nil
}
