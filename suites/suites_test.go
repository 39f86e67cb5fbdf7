package suites_test

import (
	"testing"

	modelengine "github.com/patchproof/patchproof/internal/model/engine"
	"github.com/patchproof/patchproof/suites"
)

func TestHazards(t *testing.T) {
	modelengine.TuneGC()
	suites.Run(t, suites.Options{})
}
