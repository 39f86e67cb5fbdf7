// Command gen is the go:generate step for committed dex files:
//
//	gen [--uses DIR]... OUT.dex SOURCES...
package main

import (
	"context"
	"log"

	"github.com/spf13/pflag"

	"github.com/patchproof/patchproof/internal/android/javac"
)

func main() {
	log.SetFlags(0)
	uses := pflag.StringArray("uses", nil, "a source directory or jar to compile against")
	pflag.Parse()
	if pflag.NArg() < 2 {
		log.Fatal("usage: gen [--uses DIR]... OUT.dex SOURCES...")
	}
	if err := javac.CheckGenerateTools(pflag.Arg(0)); err != nil {
		log.Fatal(err)
	}
	job := javac.Job{Sources: pflag.Args()[1:], Uses: *uses}
	if err := javac.UpdateDex(context.Background(), javac.Target{Job: job, Output: pflag.Arg(0)}); err != nil {
		log.Fatal(err)
	}
}
