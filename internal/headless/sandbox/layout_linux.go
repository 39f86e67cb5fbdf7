package sandbox

import (
	"debug/elf"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// The launcher's root is a tmpfs with these directories.
const (
	rawDir   = "/raw"   // the programs' root, writable and without its mounts
	rootDir  = "/root"  // the programs' root
	filesDir = "/files" // the host's view: system, and data without its read-only mounts
)

// logDir holds the log FIFOs, in the programs' root.
const logDir = "/dev/logs"

// launcherConfig is the launcher's standard input.
type launcherConfig struct {
	Spec
	Emulator string
}

// buildFileSystem builds the launcher's root file system, and detaches the host's.
func (l launcherConfig) buildFileSystem() error {
	unix.Umask(0o022)
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("make mounts private: %w; %s", err, namespaceHint)
	}
	// The tmpfs needs a mount point only until it becomes the root, and nothing needed is in /sys.
	const top = "/sys"
	if err := unix.Mount("tmpfs", top, "tmpfs", unix.MS_NOSUID, "mode=0755"); err != nil {
		return fmt.Errorf("mount a tmpfs: %w; %s", err, namespaceHint)
	}
	if err := os.Chdir(top); err != nil {
		return err
	}
	for _, step := range []func() error{l.writeFiles, l.mountAll, mountProc, l.registerEmulator} {
		if err := step(); err != nil {
			return err
		}
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return fmt.Errorf("pivot_root: %w", err)
	}
	return errors.Join(unix.Unmount(".", unix.MNT_DETACH), os.Chdir("/"))
}

// writeFiles creates the directories, files and links. Those under /data go to the host's view,
// which mountAll then shows to the programs.
func (l launcherConfig) writeFiles() error {
	locateFile := func(name string) string {
		if strings.HasPrefix(name+"/", "/data/") {
			return "." + filesDir + name
		}
		return "." + rawDir + name
	}
	dirs := []string{"." + rootDir, "." + rawDir + "/data", "." + filesDir + "/system"}
	for _, name := range slices.Concat(l.Dirs, l.ReadOnlyDirs, []string{"/data", "/system", "/proc", logDir}) {
		dirs = append(dirs, locateFile(name))
	}
	files := maps.Collect(maps.All(l.Files))
	for name, source := range l.listBinds() {
		info, err := os.Stat(source)
		if err != nil {
			return err
		}
		if info.IsDir() {
			dirs = append(dirs, locateFile(name))
		} else {
			files[name] = nil
		}
	}
	var errs []error
	for _, dir := range dirs {
		errs = append(errs, os.MkdirAll(dir, 0o755))
	}
	for name, content := range files {
		errs = append(errs, os.MkdirAll(path.Dir(locateFile(name)), 0o755), os.WriteFile(locateFile(name), content, 0o555))
	}
	for name, target := range l.Links {
		errs = append(errs, os.MkdirAll(path.Dir(locateFile(name)), 0o755), os.Symlink(target, locateFile(name)))
	}
	return errors.Join(errs...)
}

func (l launcherConfig) listBinds() map[string]string {
	binds := maps.Collect(maps.All(l.Binds))
	for _, device := range []string{"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"} {
		binds[device] = device
	}
	return binds
}

func (l launcherConfig) mountAll() error {
	const root, files = "." + rootDir, "." + filesDir
	errs := []error{bindReadOnly("."+rawDir, root), bindMount(files+"/data", root+"/data")}
	for name, source := range l.listBinds() {
		errs = append(errs, bindReadOnly(source, root+name))
	}
	for _, name := range l.ReadOnlyDirs {
		errs = append(errs, bindReadOnly(files+name, root+name))
	}
	return errors.Join(append(errs, bindMount(root+"/system", files+"/system"))...)
}

func bindMount(source, target string) error {
	if err := unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return fmt.Errorf("bind %s: %w", source, err)
	}
	return nil
}

func bindReadOnly(source, target string) error {
	if err := bindMount(source, target); err != nil {
		return err
	}
	var mounted unix.Statfs_t
	if err := unix.Statfs(target, &mounted); err != nil {
		return err
	}
	// A user namespace may not clear these flags of the host's mount.
	locked := uintptr(mounted.Flags) & (unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC)
	if err := unix.Mount("", target, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY|locked, ""); err != nil {
		return fmt.Errorf("make %s read-only: %w", source, err)
	}
	return nil
}

// mountProc gives the programs a read-only /proc: when the caller is root they are root to the
// host's sysctls too.
func mountProc() error {
	if err := mountFileSystem("proc"); err != nil {
		return fmt.Errorf("mount /proc: %w; %s", err, namespaceHint)
	}
	return bindReadOnly("proc", "."+rootDir+"/proc")
}

func mountFileSystem(kind string) error {
	if err := os.Mkdir(kind, 0o755); err != nil {
		return err
	}
	return unix.Mount(kind, kind, kind, unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "")
}

// registerEmulator has the kernel run foreign programs through qemu, also when the VM itself
// starts a compiler. The table belongs to this user namespace.
func (l launcherConfig) registerEmulator() error {
	if l.Emulator == "" {
		return nil
	}
	if err := mountFileSystem("binfmt_misc"); err != nil {
		return fmt.Errorf("mount a private binfmt_misc: %w; running %v programs through qemu needs Linux 6.7 or later "+
			"with the binfmt_misc module loaded", err, l.Machine)
	}
	// A 32-bit little-endian ELF file of the machine. With F the kernel opens qemu now.
	rule := fmt.Sprintf(`:guest:M::\x7fELF\x%02x\x%02x%s\x%02x\x00:\xff\xff\xff\xff\xff\xff%[3]s\xff\xff:%[5]s:F`,
		byte(elf.ELFCLASS32), byte(elf.ELFDATA2LSB), strings.Repeat(`\x00`, 12), byte(l.Machine), l.Emulator)
	if err := os.WriteFile("binfmt_misc/register", []byte(rule), 0); err != nil {
		return fmt.Errorf("register %s: %w", l.Emulator, err)
	}
	return nil
}
