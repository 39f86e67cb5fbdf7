package emulator_test

import (
	"context"
	"fmt"
	"log"

	"github.com/patchproof/patchproof/devices/emulator"
)

func ExampleLevels() {
	fmt.Println(emulator.Levels()[:4]) // only watches had API 20
	// Output: [19 21 22 23]
}

// This needs Docker, KVM and the image from `patchproof image build 25 --accept-license`.
func ExampleStart() {
	device, err := emulator.Start(context.Background(), "25")
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close() // removes the container
	fmt.Println(device.Fingerprint)
}
