package reports_test

import (
	"fmt"
	"log"

	"github.com/patchproof/patchproof/reports"
)

func ExampleLoad() {
	results, err := reports.Load("../testdata/v1/manifest-certificate/self-check")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results.FormatTotals())
	for _, e := range results.Findings() {
		fmt.Println(e.Key, e.Outcome)
	}
	// Output:
	// 4 trials: 2 pass, 2 fail
	// dex2oat/killed with prepend on builtin:19 stale
	// preverify/array with prepend on builtin:19 crash
}
