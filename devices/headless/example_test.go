package headless_test

import (
	"context"
	"fmt"
	"log"

	"github.com/patchproof/patchproof/devices/headless"
)

// This needs Linux and a tree from `patchproof tree add PATH`.
func ExampleStart() {
	device, err := headless.Start(context.Background(), 19)
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()
	fmt.Println(device.Fingerprint)
}
