package guest_test

import (
	"slices"
	"testing"

	"github.com/patchproof/patchproof/devices/apilevel"
	headlessengine "github.com/patchproof/patchproof/internal/headless/engine"
	"github.com/patchproof/patchproof/internal/headless/systemtree"
	modelengine "github.com/patchproof/patchproof/internal/model/engine"
	"github.com/patchproof/patchproof/internal/testutil"
)

func TestBoundServiceInAnotherProcess(t *testing.T) {
	t.Run("builtin", func(t *testing.T) {
		engine, err := modelengine.New(apilevel.LollipopMR1)
		testutil.Check(t, err)
		checkBoundService(newDeviceWithEngine(t, engine))
	})
	t.Run("headless", func(t *testing.T) {
		if levels, _ := systemtree.ListLevels(); !slices.Contains(levels, apilevel.KitKat) {
			t.Skip("no headless device for API 19: add one with patchproof tree add")
		}
		engine, err := headlessengine.Open(t.Context(), apilevel.KitKat)
		testutil.Check(t, err)
		checkBoundService(newDeviceWithEngine(t, engine))
	})
}

func checkBoundService(d *device) {
	d.installApp(testApp{}, "")
	log := d.openLogcat()
	for operation, expected := range map[string][]string{
		"unbind":          {"server destroyed"},
		"exit-server":     {"transact threw android.os.DeadObjectException", "disconnected from lab.Server"},
		"remote-provider": {"F patchproof.lacks: android.content.ContentResolver, for content://settings/system"},
	} {
		d.runShell("am force-stop lab.hf; am startservice -n lab.hf/lab.Client --es op " + operation)
		common := []string{"front of queue", "client started", "lab.hf:patch", "reply -6000000000", "message a\tb"}
		expectInOrder(d, waitForLogLine(d, log, expected[len(expected)-1]), append(common, expected...)...)
	}
}
