package systemimage

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

func runTool(t *testing.T, name string, args ...string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		t.Skipf("needs %s", name)
	}
	if output, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", name, err, output)
	}
}

// createPartition makes root/system, with a secret beside it, and returns the content of its library.
func createPartition(t *testing.T) (root string, library []byte) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links")
	}
	root = t.TempDir()
	library = make([]byte, 300_001)
	_, _ = rand.NewChaCha8([32]byte{}).Read(library)
	clear(library[50_000:200_000])
	copy(library[8192:], bytes.Repeat([]byte("fill"), 4096))
	in := func(name string) string { return filepath.Join(root, "system", name) }
	testutil.Check(t, os.MkdirAll(in("lib"), 0o755), os.MkdirAll(in("bin"), 0o755),
		os.WriteFile(in("build.prop"), nil, 0o644), os.WriteFile(in("lib/real.so"), library, 0o644),
		os.WriteFile(in("../secret"), nil, 0o644), os.WriteFile(in("bin/cp"), []byte("toybox"), 0o644),
		os.Symlink("toolbox", in("bin/ls")), os.Symlink("real.so", in("lib/near.so")), os.Symlink("/system/lib", in("alias")),
		os.Symlink("../../secret", in("lib/up.so")), os.Symlink(in("../secret"), in("lib/host.so")),
		os.Symlink("loop", in("lib/loop")))
	return root, library
}

func TestAllInputFormatsReadEqually(t *testing.T) {
	root, library := createPartition(t)
	raw := func(t *testing.T, dir string, options ...string) string {
		image := filepath.Join(t.TempDir(), "system.img")
		runTool(t, "mke2fs", append(options, "-q", "-t", "ext4", "-d", dir, image, "4M")...)
		return image
	}
	for name, form := range map[string]func(*testing.T) string{
		"directory": func(*testing.T) string { return filepath.Join(root, "system") },
		"parent":    func(*testing.T) string { return root },
		"raw":       func(t *testing.T) string { return raw(t, filepath.Join(root, "system")) },
		"system as root": func(t *testing.T) string {
			return raw(t, root, "-b", "4096", "-O", "^metadata_csum,^64bit,^has_journal")
		},
		"sparse": func(t *testing.T) string {
			image := raw(t, root, "-b", "4096")
			runTool(t, "img2simg", image, image+".sparse")
			return image + ".sparse"
		},
	} {
		t.Run(name, func(t *testing.T) {
			system, err := Open(form(t))
			testutil.Check(t, err)
			defer system.Close()
			for _, name := range []string{"lib/real.so", "lib/near.so", "alias/near.so"} {
				if data, err := system.ReadFile(name); err != nil || !bytes.Equal(data, library) {
					t.Errorf("%s differs: %v", name, err)
				}
			}
			for _, name := range []string{"lib/up.so", "lib/host.so", "../secret", "lib", "lib/real.so/x"} {
				if _, err := system.ReadFile(name); !errors.Is(err, fs.ErrNotExist) {
					t.Errorf("%s: actual %v, expected no such file", name, err)
				}
			}
			if _, err := system.ReadFile("lib/loop"); err == nil || !strings.Contains(err.Error(), "too many links") {
				t.Errorf("a loop gave %v", err)
			}
			if links, err := system.ListLinks("bin"); links["ls"] != "toolbox" || links["cp"] != "toybox" {
				t.Errorf("links are %v (%v)", links, err)
			}
		})
	}
	t.Run("truncated", func(t *testing.T) {
		image := raw(t, root)
		testutil.Check(t, os.Truncate(image, 1<<20))
		if _, err := Open(image); err == nil || !strings.Contains(err.Error(), "truncated") {
			t.Errorf("actual %v", err)
		}
	})
}

func FuzzSparse(f *testing.F) {
	var seed []byte
	for _, part := range []any{
		sparseHeader{
			Magic: sparseMagic, Major: 1, FileHeaderSize: 28, ChunkHeaderSize: 12, BlockSize: 4, Blocks: 4, Chunks: 3,
		},
		chunkHeader{Type: chunkRaw, Blocks: 1, TotalSize: 16}, []byte("data"),
		chunkHeader{Type: chunkDontCare, Blocks: 1, TotalSize: 12},
		chunkHeader{Type: chunkFill, Blocks: 2, TotalSize: 16}, []byte("fill"),
	} {
		seed, _ = binary.Append(seed, binary.LittleEndian, part)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, file []byte) {
		image, err := expandSparseImage(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
		if err != nil {
			if bytes.Equal(file, seed) {
				t.Fatal(err)
			}
			return
		}
		tail := make([]byte, min(image.Size(), 1<<12))
		if n, err := image.ReadAt(tail, image.Size()-int64(len(tail))); n != len(tail) {
			t.Fatalf("an accepted image cannot be read: %v", err)
		}
		if bytes.Equal(file, seed) && string(tail) != "data\x00\x00\x00\x00fillfill" {
			t.Fatalf("expanded to %q", tail)
		}
	})
}

func TestImageSizeLimits(t *testing.T) {
	root, _ := createPartition(t)
	// block[4] is the length of an inode's first extent.
	for change, expected := range map[string]string{
		"sif /lib block[4] 30000":            "more than its limit",
		"sif /lib/near.so size 0x10000000":   "more than its limit",
		"sif /lib/real.so size 0x7f00000000": "larger than 256 MiB",
	} {
		image := filepath.Join(t.TempDir(), "system.img")
		runTool(t, "mke2fs", "-q", "-t", "ext4", "-d", filepath.Join(root, "system"), image, "4M")
		runTool(t, "debugfs", "-w", "-R", change, image)
		system, err := Open(image)
		if err == nil {
			_, err = system.ReadFile("lib/near.so")
			system.Close()
		}
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: actual %v", change, err)
		}
	}
}
