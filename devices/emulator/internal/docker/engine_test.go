package docker

import (
	"fmt"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/textutil"
)

func TestOnlyALocalEngineIsAccepted(t *testing.T) {
	for host, local := range map[string]bool{
		"unix:///run/user/1000/docker.sock": true,
		"npipe:////./pipe/docker_engine":    true,
		"tcp://localhost:2375":              true,
		"tcp://[::1]:2375":                  true,
		"tcp://builder.invalid:2376":        false,
		"tcp://192.0.2.1:2375":              false,
		"ssh://me:secret@localhost":         false,
	} {
		if err := checkLocal(host); (err == nil) != local || !local &&
			(!strings.Contains(err.Error(), "root shell") || strings.Contains(err.Error(), "secret")) {
			t.Errorf("%s: actual %v", host, err)
		}
	}
}

func TestFormatLogTail(t *testing.T) {
	var log textutil.TailBuffer
	for i := range 5000 {
		fmt.Fprintf(&log, "line %d\r\n", i)
	}
	if actual := formatLogTail(log.String()); strings.Count(actual, "\n") != 20 ||
		!strings.HasSuffix(actual, "line 4999") || len(log.String()) > 8<<10 {
		t.Errorf("actual %q", actual)
	}
}
