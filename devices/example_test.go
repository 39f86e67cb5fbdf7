package devices_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/patchproof/patchproof/devices/builtin"
)

// Every kind of device is the same type, and says for itself what it is.
func Example() {
	ctx := context.Background()
	device, err := builtin.Start(ctx, 25)
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()

	release, err := device.Shell(ctx, "getprop ro.build.version.release")
	fmt.Println(device.Kind, device.API, strings.TrimSpace(release), err)
	// Output: builtin 25 7.1.2 <nil>
}
