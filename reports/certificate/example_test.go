package certificate_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/reports/certificate"
	"github.com/patchproof/patchproof/schemes/mergeddex"
)

// Only an intact certificate whose result is Certified certifies. This one is of a model's trials.
func ExampleVerify() {
	suite, err := fixtures.Standard()
	if err != nil {
		log.Fatal(err)
	}
	actual, err := certificate.Verify("../../testdata/v1/certificate", suite)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(actual.Intact && actual.Result == certificate.Certified)
	// Output: false
}

// The builtin device is a model, so the best result on it is Partial.
func ExampleCertify() {
	dir, err := os.MkdirTemp("", "certificate")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	c, err := certificate.Certify(context.Background(), certificate.Options{
		Scheme:          mergeddex.New(),
		Devices:         []string{"builtin:19"},
		APIs:            []apilevel.Range{{Min: apilevel.KitKat, Max: apilevel.KitKat}},
		OutputDirectory: dir,
	})
	if err != nil {
		panic(err)
	}
	fmt.Println(c.Result, c.Covers.APIs)
	// Output: partial [19]
}
