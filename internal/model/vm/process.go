package vm

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/model/link"
	"github.com/patchproof/patchproof/internal/model/oat"
)

// Host is what a process needs from its device. It is called on the process's threads.
type Host interface {
	Log(priority byte, tag, message string)
	// Now reads the virtual clock, which only the host advances.
	Now() time.Duration
	// Exec runs a compiler other than the system's own. engine.ErrStopped blocks the thread forever.
	Exec(t *Thread, args, env []string) (status int, err error)
}

// Limits bounds a process's resources. A zero field selects the default.
type Limits struct {
	Steps int // calls and branches in one Run
	Depth int // frames of one thread
	Heap  int // bytes that are reachable
}

const (
	defaultSteps = 100_000_000
	defaultDepth = 2048
	defaultHeap  = 192 << 20
	maxThreads   = 1024
	timeSlice    = 10_000 // steps before the scheduler switches threads
)

// Config describes a process.
type Config struct {
	Host      Host
	Files     engine.FS
	ISA       string
	Env       []string // NAME=value
	TargetSDK int
	Limits    Limits
}

// Process is one running VM.
type Process struct {
	Platform  *Platform
	API       int
	Host      Host
	Files     engine.FS
	ISA       string
	Env       map[string]string
	TargetSDK int
	Boot      *Loader
	// DataDir and PrimaryAPK are what the framework has told the runtime about the app.
	DataDir, PrimaryAPK string
	Data                any // reserved for the class library

	linker *link.Linker
	rules  *link.Rules
	limits Limits

	loaders         map[*Object]*Loader
	bootClasses     sparseArray[Class] // by link.Class.BootID
	boot, dex       []*Dex
	opened          []*oat.OpenFile
	interned        map[string]*Object
	stringClass     *Class
	invalidClass    *Class  // the class of the objects that represent invalid pointers
	nullLoaded      *Object // the latest exception for a loadClass that returned null, which Dalvik does not wrap
	hashes          int32
	allocated       int
	mapped          int
	logged          map[any]bool
	lastExplanation string

	threads []*Thread
	current *Thread
	spawned int
	slice   int // steps left in the current time slice
	budget  int // steps left in this Run
	killed  atomic.Bool
	exit    *Exit
}

// Exit describes how a process ended.
type Exit struct {
	Status     int    // the exit code, or 128 plus the signal
	MissingAPI string // the unimplemented API that the process used
	Exhausted  bool   // the process exceeded Limits.Steps
}

// RunResult describes why Run returned.
type RunResult struct {
	Exit  *Exit // nil while the process is running
	Wake  time.Duration
	Timed bool // a thread waits for the clock to reach Wake
}

const (
	statusAbort      = 128 + 6
	statusKill       = 128 + 9
	statusSegv       = 128 + 11
	statusMissingAPI = 125
)

// NewProcess returns a process without threads.
func (p *Platform) NewProcess(config Config) *Process {
	process := &Process{
		Platform: p, API: p.API, Host: config.Host, Files: config.Files, ISA: config.ISA, TargetSDK: config.TargetSDK,
		Env: make(map[string]string, len(config.Env)), Boot: &Loader{classes: map[string]*Class{}},
		linker: p.linker, rules: p.linker.Rules,
		limits: Limits{
			Steps: cmp.Or(config.Limits.Steps, defaultSteps), Depth: cmp.Or(config.Limits.Depth, defaultDepth),
			Heap: cmp.Or(config.Limits.Heap, defaultHeap),
		},
		loaders: map[*Object]*Loader{}, boot: make([]*Dex, len(p.boot.dex)),
		interned: make(map[string]*Object, 50), logged: map[any]bool{},
	}
	for _, pair := range config.Env {
		name, value, _ := strings.Cut(pair, "=")
		process.Env[name] = value
	}
	return process
}

// log writes a line under the runtime's own tag.
func (p *Process) log(priority byte, format string, args ...any) {
	tag := "art"
	if p.rules.Dalvik {
		tag = "dalvikvm"
	}
	p.Host.Log(priority, tag, fmt.Sprintf(format, args...))
}

// ListThreads returns the threads that have not ended, oldest first.
func (p *Process) ListThreads() []*Thread {
	return slices.DeleteFunc(slices.Clone(p.threads), (*Thread).IsTerminated)
}

// Spawn adds a thread, which starts within Run.
func (p *Process) Spawn(body func(t *Thread)) *Thread {
	if len(p.threads) >= maxThreads && len(p.ListThreads()) >= maxThreads {
		p.current.Throw(errMemory, "pthread_create failed: Try again")
	}
	p.spawned++
	t := &Thread{Process: p, ID: p.spawned}
	t.resume, t.stop = iter.Pull(func(yield func(struct{}) bool) {
		t.yield = yield
		growStack(0)
		defer func() {
			t.state = Terminated
			if recovered := recover(); recovered != nil && p.exit == nil {
				p.reportInternalError(recovered)
			}
		}()
		if thrown := t.Try(func() { body(t) }); thrown != nil {
			p.log('E', "uncaught %s", ToJavaName(thrown.Class.Name))
			t.Exit(1)
		}
	})
	p.threads = append(p.threads, t)
	return t
}

// growStack makes the goroutine's stack grow while it is empty. Growing it step by step under the
// interpreter's frames takes a tenth of a short process's time.
//
//go:noinline
func growStack(i int) byte {
	var padding [40 << 10]byte
	return padding[i]
}

// Kill ends the process as SIGKILL would, in the current or the next Run. Any goroutine may call it.
func (p *Process) Kill() { p.killed.Store(true) }

// Run schedules the runnable threads round-robin, oldest first, until none is runnable or the process ends. No
// goroutine remains once it reports an Exit.
func (p *Process) Run() RunResult {
	p.budget = p.limits.Steps
	for ran := true; ran && p.checkAlive(); {
		ran = false
		for i := 0; i < len(p.threads) && p.checkAlive(); i++ {
			if t := p.threads[i]; t.canRun() {
				p.current, p.slice, ran = t, timeSlice, true
				t.resume()
				p.budget -= timeSlice - p.slice + switchSteps
				if p.budget < 0 && p.exit == nil {
					p.exit = &Exit{Status: statusKill, Exhausted: true}
				}
			}
		}
		p.threads = slices.DeleteFunc(p.threads, (*Thread).IsTerminated)
	}
	pause := RunResult{Exit: p.exit}
	for _, t := range p.threads {
		if p.exit != nil {
			p.current = t
			t.stop()
			t.state = Terminated
		} else if t.timed && (!pause.Timed || t.deadline < pause.Wake) {
			pause.Wake, pause.Timed = t.deadline, true
		}
	}
	return pause
}

// switchSteps is the cost of a context switch, in steps.
const switchSteps = 8

func (p *Process) checkAlive() bool {
	switch {
	case p.exit != nil:
	case p.killed.Load():
		p.exit = &Exit{Status: statusKill}
	case !slices.ContainsFunc(p.threads, func(t *Thread) bool { return !t.Daemon && !t.IsTerminated() }):
		p.exit = new(Exit)
	}
	return p.exit == nil
}
