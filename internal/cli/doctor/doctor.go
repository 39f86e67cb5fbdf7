// Package doctor checks what each kind of device needs from the machine.
package doctor

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/docker/go-units"
	"github.com/shirou/gopsutil/v4/disk"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/emulator"
	"github.com/patchproof/patchproof/internal/fsutil"
	"github.com/patchproof/patchproof/internal/headless/sandbox"
)

// State is the result of a check.
type State string

// The states of a finding.
const (
	OK    State = "ok"
	Note  State = "note" // something is absent that only some users need
	Fault State = "fault"
)

// The free space that a level needs. An emulator requires 1.2 times its data partition,
// which newer images raise to 6 GiB or more, plus the size of the image.
const (
	engineSpace = 15e9
	homeSpace   = 3e9 // two archives, or a tree
)

// A Finding is the result of one check.
type Finding struct {
	Check  string
	For    devices.Kind // the kind of device that depends on it
	State  State
	Detail string
	Remedy string
}

// CheckEmulatorHost checks Docker, KVM, the disks and the images.
func CheckEmulatorHost(ctx context.Context) []Finding {
	engine, engineErr := emulator.CheckDocker(ctx)
	kvm, kvmErr := emulator.CheckKVM()
	capacity := emulator.EstimateCapacity()
	findings := []Finding{
		// newFinding reports the first line of err as the detail, and the remaining lines as the remedy.
		newFinding("docker", fmt.Sprintf("%s at %s", engine.Version, engine.Host), engineErr, Fault),
		newFinding("kvm", fmt.Sprintf("%s; cores and memory allow %d at once", kvm, capacity), kvmErr, Fault),
		checkHomeDisk(ctx),
	}
	if engineErr == nil {
		// If Docker runs in a VM, its data directory does not exist on this host.
		if _, err := os.Stat(engine.DataDir); err == nil {
			const remedy = "Remove images with `patchproof image remove API`, or move Docker's data-root"
			findings = append(findings, checkFreeSpace(ctx, engine.DataDir, engineSpace, remedy))
		}
		images, err := emulator.ListImages(ctx)
		findings = append(findings, checkImages(images, err))
	}
	return setDeviceKind(devices.Emulator, findings)
}

// CheckHeadlessHost checks user namespaces, by making a real sandbox, and qemu.
func CheckHeadlessHost(ctx context.Context) []Finding {
	if err := sandbox.CheckSupported(); err != nil {
		return setDeviceKind(devices.Headless, []Finding{newFinding("user namespaces", "", err, Note)})
	}
	box, boxErr := sandbox.Open(ctx, sandbox.Spec{Machine: elf.EM_386})
	if boxErr == nil {
		boxErr = box.Close()
	}
	qemu, qemuErr := sandbox.FindEmulator(elf.EM_ARM)
	return setDeviceKind(devices.Headless, []Finding{
		newFinding("user namespaces", "a sandbox starts", boxErr, Fault),
		newFinding("qemu, for ARM trees", qemu, qemuErr, Note),
		checkHomeDisk(ctx),
	})
}

func setDeviceKind(kind devices.Kind, findings []Finding) []Finding {
	for i := range findings {
		findings[i].For = kind
	}
	return findings
}

// newFinding takes the first line of err as the fault, and the rest as its remedy.
func newFinding(check, detail string, err error, errorState State) Finding {
	if err == nil {
		return Finding{Check: check, State: OK, Detail: detail}
	}
	fault, remedy, _ := strings.Cut(err.Error(), "\n")
	return Finding{Check: check, State: errorState, Detail: fault, Remedy: remedy}
}

func checkImages(images []emulator.Image, err error) Finding {
	if err != nil {
		return newFinding("images", "", err, Fault)
	}
	levels := map[string][]string{}
	for _, image := range images {
		levels[image.State] = append(levels[image.State], image.Version)
	}
	const remedy = "\nRun: patchproof image build API --accept-license"
	switch {
	case len(levels[emulator.Outdated]) > 0:
		err = fmt.Errorf("API %v built by another version of patchproof%s", levels[emulator.Outdated], remedy)
	case len(levels[emulator.Built]) == 0:
		err = errors.New("none is built" + remedy)
	}
	return newFinding("images", fmt.Sprint("API ", levels[emulator.Built]), err, Note)
}

func checkHomeDisk(ctx context.Context) Finding {
	dir, err := fsutil.HomeDirectory()
	if err != nil {
		return newFinding("disk", "", err, Fault)
	}
	return checkFreeSpace(ctx, dir, homeSpace, "Free some, or set PATCHPROOF_HOME to a directory on another disk")
}

// checkFreeSpace measures the file system of dir, or of its nearest existing ancestor.
func checkFreeSpace(ctx context.Context, dir string, requiredBytes uint64, remedy string) Finding {
	usage, err := disk.UsageWithContext(ctx, dir)
	for parent := dir; errors.Is(err, fs.ErrNotExist) && parent != filepath.Dir(parent); {
		parent = filepath.Dir(parent)
		usage, err = disk.UsageWithContext(ctx, parent)
	}
	if err != nil {
		return newFinding("disk", "", fmt.Errorf("%s: %w\n%s", dir, err, remedy), Fault)
	}
	detail := fmt.Sprintf("%s free for %s", units.HumanSizeWithPrecision(float64(usage.Free), 3), dir)
	if usage.Free < requiredBytes {
		err = fmt.Errorf("%s; one API level needs %s\n%s", detail, units.HumanSize(float64(requiredBytes)), remedy)
	}
	return newFinding("disk", detail, err, Fault)
}
