package cli

import (
	"io"
	"strings"
	"testing"
)

func TestDeviceServeListensOnLoopbackOnly(t *testing.T) {
	// The spec is no device, so only an address that passes gets as far as a complaint about that.
	for listen, expected := range map[string]string{
		"0.0.0.0:0": "loopback", ":0": "loopback", "[::]:0": "loopback", "127.0.0.1": "loopback",
		"127.0.0.1:0": "not a device", "localhost:0": "not a device",
	} {
		var stderr strings.Builder
		status := Main(t.Context(), []string{"device", "serve", "none", "--listen", listen}, io.Discard, &stderr)
		if status != 2 || !strings.Contains(stderr.String(), expected) {
			t.Errorf("--listen %s: status %d, %q", listen, status, &stderr)
		}
	}
}
