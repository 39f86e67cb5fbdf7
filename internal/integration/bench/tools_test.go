package bench

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/headless/systemtree"
	"github.com/patchproof/patchproof/internal/testutil"
)

// BenchmarkSmall times the commands whose work has one size.
func BenchmarkSmall(b *testing.B) {
	for _, line := range []string{
		"--version", "list cases", "list schemes", "list devices", "tree list", "completion bash",
		"scheme init " + newPathPlaceholder,
		"doctor --device " + model,
	} {
		b.Run(strings.TrimSuffix(line, " "+newPathPlaceholder), func(b *testing.B) {
			comparison{subject: newCommandJob(exitSuccess, strings.Fields(line)...)}.measure(b)
		})
	}
	b.Run("scheme show", func(b *testing.B) {
		comparison{subject: newCommandJob(exitSuccess, "scheme", "show", ensureExampleScheme(b))}.measure(b)
	})
}

// BenchmarkExport writes every case's builds for one API level, and for ten.
func BenchmarkExport(b *testing.B) {
	compareAtBothSizes(b, func(_ *testing.B, scale int) comparison {
		return comparison{subject: func(b *testing.B) time.Duration {
			dir := b.TempDir()
			testutil.Check(b, os.CopyFS(dir, os.DirFS(ensureExampleScheme(b))))
			manifest := "version: 1\nid: by-hand\nclaims: {api: 19-, changes: method-body}\nexported: exported\n" +
				"shim: {class: com.example.ExampleShim, prebuilt: shim.dex}\n"
			testutil.Check(b, os.WriteFile(filepath.Join(dir, "scheme.yaml"), []byte(manifest), 0o644))
			return newCommandJob(exitSuccess, "scheme", "export", "--scheme", dir, "--api",
				map[int]string{1: "19", 10: "19,21-29"}[scale])(b)
		}}
	})
}

// BenchmarkReplay is a tenth of the corpus and all of it on API 19, against the real VM.
func BenchmarkReplay(b *testing.B) {
	compareAtBothSizes(b, func(b *testing.B, scale int) comparison {
		programs, err := filepath.Glob(testutil.RepositoryPath("testdata/corpus/*/runs.jsonl"))
		testutil.Check(b, err)
		corpus := b.TempDir()
		for i := 0; i < len(programs); i += 10 / scale {
			program := filepath.Dir(programs[i])
			testutil.Check(b, os.CopyFS(filepath.Join(corpus, filepath.Base(program)), os.DirFS(program)))
		}
		c := comparison{subject: newCommandJob(exitSuccess, "replay", corpus, "--device", model)}
		if hasTree(apilevel.KitKat) {
			c.baselineName, c.baseline = "headless", newCommandJob(exitSuccess, "replay", corpus, "--device", "headless:19")
		}
		return c
	})
}

// BenchmarkTreeAdd adds the smallest tree to an empty home again. Most of that is the VM's own work.
func BenchmarkTreeAdd(b *testing.B) {
	testutil.Check(b, systemtree.UseTree(b.Context(), listTreeLevels(b)[0], func(t systemtree.Tree) error {
		comparison{subject: func(b *testing.B) time.Duration {
			b.Setenv("PATCHPROOF_HOME", b.TempDir())
			return newCommandJob(exitSuccess, "tree", "add", t.SystemDirectory())(b)
		}}.measure(b)
		return nil
	}))
}
