package oat

import (
	"runtime"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

// ART 5 and 6 give a dex the code of the first open oat that holds it, which the model finds by address.
func TestDexIdentitySurvivesCacheEviction(t *testing.T) {
	d := newTestDevice(t, 22)
	first := testutil.Must(d.openPatch())
	cache.Lock()
	cache.young, cache.old = nil, nil
	cache.Unlock()
	runtime.GC()
	d.Output = "/data/opt/other.dex"
	second := testutil.Must(d.openPatch())
	if first.Dex[0] != second.Dex[0] {
		t.Error("the same file was opened as another dex")
	}
}
