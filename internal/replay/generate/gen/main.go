// Command gen adds random programs to a corpus, and records them:
//
//	gen [--seed N] [--count N] [--api N,...] [--device D,...] [--once] CORPUS
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/replay"
	"github.com/patchproof/patchproof/internal/replay/generate"
	"github.com/patchproof/patchproof/runner/catalog"
)

func main() {
	log.SetFlags(0)
	first := pflag.Uint64("seed", 1, "the first program's seed")
	count := pflag.Uint64("count", 10, "how many programs")
	levels := pflag.IntSlice("api", apilevel.Recorded(), "the API levels to write runs for")
	specs := pflag.StringSlice("device", nil, "the devices to record on (default: do not record)")
	once := pflag.Bool("once", false, "record each run once, not twice")
	pflag.Parse()
	if pflag.NArg() != 1 {
		log.Fatal("usage: gen [--seed N] [--count N] [--api N,...] [--device D,...] [--once] CORPUS")
	}
	var seeds []uint64
	for i := range *count {
		seeds = append(seeds, *first+i)
	}
	if err := generateAndRecord(pflag.Arg(0), seeds, *levels, *specs, *once); err != nil {
		log.Fatal(err)
	}
}

func generateAndRecord(dir string, seeds []uint64, levels []int, specs []string, once bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := generate.WritePrograms(ctx, dir, seeds, levels); err != nil || specs == nil {
		return err
	}
	targets, err := catalog.ParseTargets(specs)
	if err != nil {
		return err
	}
	var programs []*replay.Program
	for _, seed := range seeds {
		program, err := replay.Load(filepath.Join(dir, generate.FormatProgramName(seed)))
		if err != nil {
			return err
		}
		programs = append(programs, program...)
	}
	_, err = replay.Recorder{Targets: targets, IsDefinedOutput: generate.IsDefinedOutput, Once: once}.Record(ctx, programs)
	return err
}
