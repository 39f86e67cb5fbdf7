package policy_test

import (
	"fmt"
	"log"

	"github.com/patchproof/patchproof/schemes/policy"
	"github.com/patchproof/patchproof/schemes/prepend"
)

func ExampleWith() {
	for _, p := range policy.All() {
		scheme, err := policy.With(prepend.New(), p)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(scheme.Describe().ID)
	}
	// Output:
	// prepend
	// prepend+background
	// prepend+interpret-first
	// prepend+none
	// prepend+plain-loader
}
