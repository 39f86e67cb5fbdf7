// Command certify certifies the scheme into the directory that its argument names, and verifies the result.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/reports/certificate"

	"example.com/acme"
)

func main() {
	issued, err := certificate.Certify(context.Background(), certificate.Options{
		Scheme:          acme.Scheme{},
		Devices:         []string{"builtin:22"},
		APIs:            []apilevel.Range{{Min: 22, Max: 22}},
		OutputDirectory: os.Args[1],
	})
	if err != nil {
		log.Fatal(err)
	}
	suite, err := fixtures.Standard()
	if err != nil {
		log.Fatal(err)
	}
	verification, err := certificate.Verify(os.Args[1], suite)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("result=%s intact=%t\n", issued.Result, verification.Intact)
}
