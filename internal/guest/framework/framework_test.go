package framework

import (
	"testing"

	"github.com/patchproof/patchproof/internal/android/javac"
)

func TestDexIsUpToDate(t *testing.T) {
	if err := javac.CheckUpToDate("framework.dex"); err != nil {
		t.Fatal(err)
	}
}
