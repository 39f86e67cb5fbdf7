package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/internal/android/probelog"
	"github.com/patchproof/patchproof/internal/model/classlib"
	"github.com/patchproof/patchproof/internal/model/vm"
)

// heapBytes overrides -Xmx, so that many apps can fill their heaps concurrently.
const heapBytes = 48 << 20

var environment = []string{
	"ANDROID_DATA=/data", "ANDROID_ROOT=/system", "LD_LIBRARY_PATH=/system/lib",
	"PATH=/sbin:/system/sbin:/system/bin:/system/xbin",
}

func runDalvikVM(p *process) (int, error) {
	config := vm.Config{
		Host: p, Files: p.permissionFS, ISA: p.machine.release.ISA,
		Env: slices.Concat(environment, p.cmd.Env), Limits: vm.Limits{Heap: heapBytes},
	}
	launch := classlib.LaunchOptions{
		Properties: map[string]string{}, WorkingDirectory: "/", Epoch: p.clock.epoch,
		Stdout: p.cmd.Stdout, Stderr: p.cmd.Stderr, System: p, IsApp: p.cmd.App != "",
	}
	if p.cmd.App == "" {
		launch.WorkingDirectory = "/data" // as on headless
	}
	if err := parseOptions(p.cmd.Args[1:], &config, &launch); err != nil {
		return 1, err
	}
	runtime := p.machine.platform.NewProcess(config)
	defer context.AfterFunc(p.ctx, runtime.Kill)()
	classlib.StartMainThread(runtime, launch)
	for {
		pause := runtime.Run()
		if pause.Exit != nil {
			if pause.Exit.Exhausted {
				p.Log('E', probelog.HangTag, "the process never stops running")
			}
			return pause.Exit.Status, nil
		}
		for p.waitForWakeup(pause) {
			if description := classlib.DescribeBlockedThread(runtime); description != "" {
				p.Log('E', probelog.HangTag, "nothing will ever wake the process: "+description)
				if p.cmd.App == "" { // No system server exists to kill it.
					p.Kill()
				}
			}
		}
		if p.ctx.Err() != nil {
			runtime.Kill()
		}
	}
}

// parseOptions reads the VM's options, the class and its arguments. The other -X options tune the
// heap, the JIT and checks that the model does not have.
func parseOptions(args []string, config *vm.Config, launch *classlib.LaunchOptions) error {
	for ; len(args) > 0 && strings.HasPrefix(args[0], "-"); args = args[1:] {
		option := args[0]
		if target, ok := strings.CutPrefix(option, "-Xtarget-sdk-version:"); ok {
			var err error
			if config.TargetSDK, err = strconv.Atoi(target); err != nil {
				return fmt.Errorf("%s: not a number", option)
			}
		}
		switch {
		case (option == "-cp" || option == "-classpath") && len(args) > 1:
			args = args[1:]
			launch.Properties["java.class.path"] = args[0]
		case option == "-Xcompiler-option" && len(args) > 1:
			args = args[1:]
		case option == "-Xhidden-api-checks", option == "-Xhidden-api-policy:enabled":
			launch.HiddenAPIChecks = true
		case option == "-ea":
			launch.Assertions = true
		case strings.HasPrefix(option, "-D"):
			name, value, _ := strings.Cut(option[2:], "=")
			launch.Properties[name] = value
		case !strings.HasPrefix(option, "-X") && !strings.HasPrefix(option, "-verbose"):
			return fmt.Errorf("unrecognized option '%s'", option)
		}
	}
	if len(args) == 0 {
		return errors.New("class name required")
	}
	launch.Main, launch.Args = args[0], args[1:]
	return nil
}
