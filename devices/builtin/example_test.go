package builtin_test

import (
	"context"
	"fmt"
	"log"

	"github.com/patchproof/patchproof/devices/builtin"
)

func ExampleStart() {
	device, err := builtin.Start(context.Background(), 19)
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()
	fmt.Println(device.Spec, device.Release)
	// Output: builtin:19 4.4.4
}
