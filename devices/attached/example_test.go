package attached_test

import (
	"context"
	"fmt"
	"log"

	"github.com/patchproof/patchproof/devices/attached"
)

// This needs an adb server that knows the serial. HOST:PORT needs none.
func ExampleOpen() {
	device, err := attached.Open(context.Background(), "emulator-5554")
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close() // leaves the device running
	fmt.Println(device.API, device.Fingerprint)
}
