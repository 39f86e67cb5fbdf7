package pm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest/shell"
	"github.com/patchproof/patchproof/internal/guest/system"
)

// maxStreamedSize bounds an APK on standard input.
const maxStreamedSize = 512 << 20

// RunCommand is pm, and from Android 7 also cmd package.
func (m *Manager) RunCommand(ctx context.Context, c *shell.Call) error {
	commands := map[string]func(context.Context, *shell.Call, *pflag.FlagSet) error{
		"install": m.runInstall, "uninstall": m.runUninstall, "clear": m.runClear,
		"path": m.runPath, "list": m.runList,
	}
	if m.system.API >= apilevel.Lollipop {
		commands["install-create"], commands["install-write"] = m.runInstallCreate, m.runInstallWrite
		commands["install-commit"], commands["install-abandon"] = m.runInstallCommit, m.runInstallAbandon
	}
	if m.system.API >= apilevel.Profiles {
		commands["compile"] = m.runCompile
	}
	if len(c.Args) < 2 {
		return errors.New("usage: pm install|uninstall|clear|path|list ARGUMENTS")
	}
	command := commands[c.Args[1]]
	if command == nil {
		c.Warnf("Error: unknown command '%s'\n", c.Args[1])
		return m.exitWithFailure()
	}
	flags := c.NewFlagSet()
	flags.String("user", "0", "")
	return command(ctx, c, flags)
}

// exitWithFailure returns the exit status of a failed command, which is 0 on Android 4.4.
func (m *Manager) exitWithFailure() error {
	if m.system.API < apilevel.ART {
		return nil
	}
	return shell.Exit(1)
}

// parseOperand parses the flags and returns the one argument after them.
func parseOperand(c *shell.Call, flags *pflag.FlagSet) (string, error) {
	if err := flags.Parse(c.Args[2:]); err != nil {
		return "", fmt.Errorf("%s: %w", c.Args[1], err)
	}
	if flags.NArg() != 1 {
		return "", errors.New("no package specified")
	}
	return flags.Arg(0), nil
}

// defineInstallFlags adds the flags that install and install-create share. Call getOptions after parsing them.
func (m *Manager) defineInstallFlags(flags *pflag.FlagSet) (getOptions func() installOptions) {
	api := m.system.API
	var options installOptions
	flags.BoolVarP(&options.replace, "replace", "r", api >= apilevel.Pie, "")
	flags.BoolVarP(&options.downgrade, "downgrade", "d", false, "")
	flags.BoolP("test", "t", false, "")
	flags.StringP("installer", "i", "", "")
	if api >= apilevel.Marshmallow {
		flags.BoolP("grant", "g", false, "")
	}
	keep := new(bool)
	if api >= apilevel.Pie {
		flags.BoolVarP(keep, "no-replace", "R", false, "")
	}
	return func() installOptions {
		options.replace = options.replace && !*keep
		return options
	}
}

// readStreamedAPK reads size bytes from the standard input of c.
func readStreamedAPK(c *shell.Call, size uint) ([]byte, error) {
	if size > maxStreamedSize {
		return nil, &packageError{"INSTALL_FAILED_INSUFFICIENT_STORAGE",
			fmt.Sprintf("the APK is over %d bytes", maxStreamedSize)}
	}
	return io.ReadAll(io.LimitReader(c.Stdin, int64(size)))
}

func (m *Manager) runInstall(ctx context.Context, c *shell.Call, flags *pflag.FlagSet) error {
	api, getOptions := m.system.API, m.defineInstallFlags(flags)
	size := new(uint)
	if api >= apilevel.Profiles {
		flags.UintVarP(size, "size", "S", 0, "")
	}
	var data []byte
	name, err := parseOperand(c, flags)
	switch {
	case *size > 0:
		data, err = readStreamedAPK(c, *size)
	case err != nil:
		return err
	default:
		if api < apilevel.Profiles {
			c.Warnf("\tpkg: %s\n", name)
		}
		if data, err = m.system.Files.ReadFile(c.ResolvePath(name)); err != nil {
			err = &packageError{"INSTALL_FAILED_INVALID_URI", err.Error()}
		}
	}
	if err == nil {
		err = m.installPackage(ctx, [][]byte{data}, getOptions())
	}
	// From Android 9 pm parses a named APK for its size, before there is a session to report a code.
	if err != nil && *size == 0 && toPackageError(err).code == notAPKCode {
		message := "Error: Failed to parse APK file: " + name
		c.Warnf("%s\n", message)
		return m.throwIllegalArgument(c, message)
	}
	return m.printInstallResult(c, err)
}

// throwIllegalArgument prints what ShellCommand does for an IllegalArgumentException, without the stack.
func (m *Manager) throwIllegalArgument(c *shell.Call, message string) error {
	activity, exit := "executing", shell.Exit(255)
	if m.system.API < apilevel.Oreo {
		activity, exit = "dumping", nil
	}
	c.Warnf("\nException occurred while %s:\njava.lang.IllegalArgumentException: %s\n", activity, message)
	return exit
}

func (m *Manager) printInstallResult(c *shell.Call, err error) error {
	if err == nil {
		c.Printf("Success\n")
		return nil
	}
	f := toPackageError(err)
	m.system.Log.Print(system.ServerPID, 'W', "PackageManager", "Package couldn't be installed: "+f.Error())
	if m.system.API < apilevel.Profiles || f.message == "" {
		c.Warnf("Failure [%s]\n", f.code)
	} else {
		c.Printf("Failure [%s]\n", f)
	}
	return m.exitWithFailure()
}

func (m *Manager) runUninstall(ctx context.Context, c *shell.Call, flags *pflag.FlagSet) error {
	keep := flags.BoolP("keep", "k", false, "")
	name, err := parseOperand(c, flags)
	if err != nil {
		return err
	}
	if api := m.system.API; api >= apilevel.NougatMR1 && api <= apilevel.Pie && m.FindPackage(name) == nil {
		return m.throwIllegalArgument(c, "Unknown package: "+name) // from Settings.isOrphaned
	}
	failureText := "Failure [" + errUnknownPackage.code + "]"
	if m.system.API < apilevel.ART {
		failureText = "Failure"
	}
	return m.printResult(c, m.uninstallPackage(ctx, name, *keep), failureText)
}

func (m *Manager) runClear(ctx context.Context, c *shell.Call, flags *pflag.FlagSet) error {
	name, err := parseOperand(c, flags)
	if err != nil {
		return err
	}
	return m.printResult(c, m.clearData(ctx, name), "Failed")
}

func (m *Manager) printResult(c *shell.Call, err error, failureText string) error {
	if err == nil {
		c.Printf("Success\n")
		return nil
	}
	if !errors.As(err, new(*packageError)) {
		c.PrintError(err)
	}
	c.Printf("%s\n", failureText)
	return m.exitWithFailure()
}

// The platform's package, which tools query to detect that the package manager is running.
const (
	platform    = "android"
	platformAPK = "/system/framework/framework-res.apk"
)

func (m *Manager) runPath(_ context.Context, c *shell.Call, flags *pflag.FlagSet) error {
	name, err := parseOperand(c, flags)
	switch p := m.FindPackage(name); {
	case err != nil:
		return err
	case name == platform:
		c.Printf("package:%s\n", platformAPK)
	case p != nil:
		for _, file := range append([]string{p.APK}, p.SplitAPKs...) {
			c.Printf("package:%s\n", file)
		}
	default:
		return m.exitWithFailure()
	}
	return nil
}

func (m *Manager) runList(_ context.Context, c *shell.Call, flags *pflag.FlagSet) error {
	files, installed := flags.BoolP("files", "f", false, ""), flags.BoolP("third-party", "3", false, "")
	if err := flags.Parse(c.Args[2:]); err != nil {
		return err
	}
	if kind := flags.Arg(0); kind != "packages" && kind != "package" {
		c.Warnf("Error: unknown list type '%s'\n", kind)
		return m.exitWithFailure()
	}
	list := func(name, apk string) {
		switch {
		case !strings.Contains(name, flags.Arg(1)):
		case *files:
			c.Printf("package:%s=%s\n", apk, name)
		default:
			c.Printf("package:%s\n", name)
		}
	}
	if !*installed {
		list(platform, platformAPK)
	}
	for _, p := range m.ListPackages() {
		list(p.Package, p.APK)
	}
	return nil
}

func (m *Manager) runCompile(ctx context.Context, c *shell.Call, flags *pflag.FlagSet) error {
	filter, reason := flags.StringP("mode", "m", "", ""), flags.StringP("reason", "r", "", "")
	force, clearProfiles := flags.BoolP("force", "f", false, ""), flags.BoolP("clear", "c", false, "")
	reset := flags.Bool("reset", false, "")
	flags.String("check-prof", "", "")
	name, err := parseOperand(c, flags)
	if err != nil {
		return err
	}
	if *reset {
		*force, *clearProfiles, *reason = true, true, "install"
	}
	requested := compilation{*filter, "unknown"}
	if *reason != "" {
		requested = compilation{m.system.GetProperty("pm.dexopt." + *reason), *reason}
	}
	requestedFilter := requested.filter
	requested.filter = parseCompilerFilter(m.system.API, requestedFilter)
	if requested.filter == "" {
		c.Printf("Error: %q is not a valid compilation filter.\n", requestedFilter)
		return m.convertCompileStatus(shell.Exit(1))
	}
	err = m.withInstalledPackage(ctx, name, func(p *Package) error {
		if *clearProfiles {
			if err := m.resetProfiles(p); err != nil {
				return err
			}
		}
		if current := m.getCompilation(p); !*force && current != nil && current.filter == requested.filter {
			return nil
		}
		return m.compilePackage(ctx, p, requested)
	})
	return m.convertCompileStatus(m.printResult(c, err, "Failure: package "+name+" could not be compiled"))
}

// convertCompileStatus returns exit, or nil on Android 7, whose cmd does not pass on a command's status.
func (m *Manager) convertCompileStatus(exit error) error {
	if m.system.API < apilevel.Oreo {
		return nil
	}
	return exit
}
