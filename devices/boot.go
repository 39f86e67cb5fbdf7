package devices

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/devices/apilevel"
)

const levelProperty = "ro.build.version.sdk"

func (d *Device) initialize(ctx context.Context, expectedAPI int) error {
	ctx, cancel := context.WithTimeoutCause(ctx, bootTimeout, fmt.Errorf("not booted after %s", bootTimeout))
	defer cancel()
	if err := d.waitForBoot(ctx); err != nil {
		return err
	}
	if err := d.readInfo(expectedAPI); err != nil {
		return err
	}
	if err := d.readPageSize(ctx); err != nil {
		return err
	}
	// A restart of adbd would end the other run's streams.
	if err := d.checkNoOtherRun(ctx); err != nil {
		return err
	}
	if d.API >= apilevel.Profiles {
		if err := d.restartAsRoot(ctx); err != nil {
			return err
		}
	}
	if err := d.log.startStream(ctx); err != nil {
		return err
	}
	// Another run may have started at the same time.
	if err := d.checkNoOtherRun(ctx); err != nil {
		return err
	}
	return d.startToolServer(ctx)
}

// restartAsRoot restarts adbd, which closes every stream, so it must precede all trials.
func (d *Device) restartAsRoot(ctx context.Context) (err error) {
	ctx, cancel := d.withTimeout(ctx, toolTimeout)
	defer cancel()
	d.rooted, err = d.client.Root(ctx)
	if errors.As(err, new(*adb.RootError)) {
		d.rootErr, err = err, nil
	}
	return err
}

// waitForBoot polls checkBooted. Its error has the last reason from a call that ctx did not interrupt.
func (d *Device) waitForBoot(ctx context.Context) error {
	var reason error
	for err := d.checkBooted(ctx); err != nil; err = d.checkBooted(ctx) {
		if reason == nil || ctx.Err() == nil {
			reason = err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w (%w)", context.Cause(ctx), reason)
		case <-time.After(bootPollInterval):
		}
	}
	return nil
}

// checkBooted reads sys.boot_completed first, because pm responds well before the boot is complete.
func (d *Device) checkBooted(ctx context.Context) error {
	output, err := d.Shell(ctx, "getprop")
	if err != nil {
		return err
	}
	d.properties = parseProperties(output)
	if d.properties["sys.boot_completed"] != "1" {
		return errors.New("sys.boot_completed is not set")
	}
	if err := d.checkUnlocked(ctx); err != nil {
		return err
	}
	// API 33 lists every user's by default, and throws for a work profile that is closed to the shell.
	level, _ := strconv.Atoi(d.properties[levelProperty])
	if output, err = d.Shell(ctx, adb.Quote(selectNativeTool(level, "pm", "list", "packages", "--user",
		"0")...)); err != nil {
		return err
	}
	for field := range strings.FieldsSeq(output) {
		if name, ok := strings.CutPrefix(field, "package:"); ok {
			d.stalePackages.Store(name, true)
		}
	}
	if _, ok := d.stalePackages.Load("android"); !ok {
		return newOutputError("pm list packages does not list android", output)
	}
	return nil
}

// checkUnlocked fails while user 0 is locked, when no service of an app can be resolved. With file-based encryption
// that lasts for a while after the boot, and with a screen lock until the first unlock.
func (d *Device) checkUnlocked(ctx context.Context) error {
	if level, _ := strconv.Atoi(d.properties[levelProperty]); level < apilevel.Oreo { // am cannot report it
		return nil
	}
	output, _, err := d.runShell(ctx, "am get-started-user-state 0")
	if state := strings.TrimSpace(output); state == "BOOTING" || state == "RUNNING_LOCKED" {
		return errors.New("the device has not been unlocked since it started")
	}
	return err
}

func (d *Device) readInfo(expectedAPI int) error {
	level := d.properties[levelProperty]
	d.API, _ = strconv.Atoi(level)
	switch codename := d.properties["ro.build.version.codename"]; {
	case codename != "" && codename != "REL":
		// A preview reports the level of the previous release, but behaves differently.
		return fmt.Errorf("the device runs %q, a preview of the release after API %s", codename, level)
	case expectedAPI != 0 && d.API != expectedAPI:
		return fmt.Errorf("the device has API level %q, not %d", level, expectedAPI)
	case d.API < apilevel.Min():
		return fmt.Errorf("the device has API level %q; patchproof needs at least %d", level, apilevel.Min())
	}
	_, minor, _ := strings.Cut(d.properties["ro.build.version.sdk_full"], ".")
	d.MinorAPI, _ = strconv.Atoi(minor)
	d.Release = d.properties["ro.build.version.release"]
	d.Fingerprint = d.properties["ro.build.fingerprint"]
	d.ABI = d.properties["ro.product.cpu.abi"]
	// A device with this property is not Android, so no value can select a kind that certifies.
	switch kind := Kind(d.properties["ro.patchproof.kind"]); kind {
	case "":
	case Headless:
		d.Kind = Headless
	default:
		d.Kind = Builtin
	}
	return nil
}

// readPageSize leaves d.PageSize 0 if the device has no getconf.
func (d *Device) readPageSize(ctx context.Context) error {
	if d.API < apilevel.VanillaIceCream {
		return nil
	}
	output, _, err := d.runShell(ctx, "getconf PAGE_SIZE")
	d.PageSize, _ = strconv.Atoi(strings.TrimSpace(output))
	return err
}

var propertyLine = regexp.MustCompile(`(?m)^\[([^\]]+)\]: \[(.*)\]\r?$`)

func parseProperties(output string) map[string]string {
	properties := map[string]string{}
	for _, match := range propertyLine.FindAllStringSubmatch(output, -1) {
		properties[match[1]] = match[2]
	}
	return properties
}
