package adb_test

import (
	"context"
	"fmt"
	"log"

	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/devices/builtin"
)

func ExampleClient() {
	ctx := context.Background()
	device, err := builtin.Start(ctx, 19)
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()
	client := device.ADB() // for a real device: adb.Dial or adb.DialViaServer

	const path = "/data/local/tmp/it's here"
	if err := client.Push(ctx, path, []byte("hello"), 0o644); err != nil {
		fmt.Println(err)
	}
	// The exit status arrives even from an adbd whose protocol has none.
	result, err := client.Shell(ctx, adb.Quote("cat", path)+"; exit 3")
	fmt.Println(result.Text(), result.Status, err)
	// Output: hello 3 <nil>
}
