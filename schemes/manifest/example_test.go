package manifest_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/patchproof/patchproof/schemes/manifest"
)

func ExampleLoad() {
	dir, err := os.MkdirTemp("", "scheme")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	fmt.Println(manifest.WriteExample(dir))

	if scheme, err := manifest.Load(context.Background(), dir); err == nil {
		description := scheme.Describe()
		fmt.Println(description.ID, description.Claims.API, description.Shim)
	}
	// Output:
	// <nil>
	// example [19-] com.example.ExampleShim
}
