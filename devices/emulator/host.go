package emulator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"

	"github.com/moby/moby/client"
	"github.com/shirou/gopsutil/v4/mem"

	"github.com/patchproof/patchproof/devices/emulator/internal/docker"
)

// What one emulator needs of the host: the largest guest, and the emulator's own share.
const (
	coresPerEmulator  = 2
	memoryPerEmulator = 4 << 30
)

// EstimateCapacity returns how many emulators the cores and the free memory allow at once, and at least 1.
func EstimateCapacity() int {
	memory, err := mem.VirtualMemory()
	if err != nil {
		return 1
	}
	return computeCapacity(runtime.GOMAXPROCS(0), memory.Available)
}

func computeCapacity(cores int, memory uint64) int {
	return max(1, min(cores/coresPerEmulator, int(memory/memoryPerEmulator)))
}

// CheckKVM returns the device that containers get as /dev/kvm, which PATCHPROOF_KVM can name. It does not open the
// device, because only the engine needs permission to. The error includes advice.
func CheckKVM() (string, error) {
	path := cmp.Or(os.Getenv("PATCHPROOF_KVM"), "/dev/kvm")
	const instead = "start an emulator from Android Studio and use adb:emulator-5554"
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		return "", fmt.Errorf("the emulator images need KVM on x86-64 Linux, and this is %s/%s\nInstead, %s", runtime.GOOS,
			runtime.GOARCH, instead)
	}
	if info, err := os.Stat(path); err != nil || info.Mode()&fs.ModeCharDevice == 0 {
		return "", fmt.Errorf("there is no KVM device at %s\nTurn on virtualization in the firmware (nested "+
			"virtualization for a VM) and run: sudo modprobe kvm_intel (or kvm_amd). "+
			"Without KVM, use a phone (adb:SERIAL) or headless", path)
	}
	return path, nil
}

// checkEngineKVM fails for an engine that runs its containers in a VM of its own, where the host's KVM device is not.
func checkEngineKVM(ctx context.Context, engine *client.Client) error {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	result, err := engine.Info(ctx, client.InfoOptions{})
	if err == nil && result.Info.OperatingSystem == "Docker Desktop" {
		return errors.New("the engine is Docker Desktop, whose containers cannot use this machine's KVM\n" +
			"Install Docker Engine, and set DOCKER_HOST=unix:///var/run/docker.sock")
	}
	return err
}

// Engine describes the Docker engine.
type Engine struct {
	Version string
	Host    string
	DataDir string // where it keeps images and containers
}

// CheckDocker finds the engine that runs the emulators. The error includes advice.
func CheckDocker(ctx context.Context) (Engine, error) {
	return queryEngine(ctx, func(ctx context.Context, engine *client.Client) (Engine, error) {
		result, err := engine.Info(ctx, client.InfoOptions{})
		return Engine{Version: result.Info.ServerVersion, Host: engine.DaemonHost(), DataDir: result.Info.DockerRootDir}, err
	})
}

// queryEngine connects to the engine and runs query within engineTimeout.
func queryEngine[T any](ctx context.Context, query func(context.Context, *client.Client) (T, error)) (result T,
	err error) {
	engine, err := docker.Connect(ctx)
	if err != nil {
		return result, err
	}
	defer engine.Close()
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	return query(ctx, engine)
}
