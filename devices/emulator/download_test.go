package emulator

import (
	"archive/zip"
	"bytes"
	"crypto/sha1"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/patchproof/patchproof/internal/testutil"
)

func newArchive(path string, data []byte) archive {
	return archive{path, fmt.Sprintf("%x", sha1.Sum(data))}
}

// startMirror serves on loopback, and gives the test an empty download directory.
func startMirror(t *testing.T, handler http.HandlerFunc) string {
	t.Setenv("PATCHPROOF_HOME", t.TempDir())
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func serveBytes(w http.ResponseWriter, r *http.Request, data []byte) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

func serveTruncated(w http.ResponseWriter, data []byte, size int) {
	w.Header().Set("Content-Length", fmt.Sprint(len(data)))
	_, _ = w.Write(data[:size])
}

func TestDownloads(t *testing.T) {
	data := []byte(strings.Repeat("0123456789", 100))
	for name, second := range map[string]http.HandlerFunc{
		"resumed":   func(w http.ResponseWriter, r *http.Request) { serveBytes(w, r, data) },
		"restarted": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) },
	} {
		t.Run(name, func(t *testing.T) {
			var ranges []string
			url := startMirror(t, func(w http.ResponseWriter, r *http.Request) {
				ranges = append(ranges, r.Header.Get("Range"))
				if len(ranges) == 1 {
					serveTruncated(w, data, 400)
				} else {
					second(w, r)
				}
			})
			for range 2 { // the second is served from the directory
				file, err := newArchive("a/b.zip", data).fetch(t.Context(), url, io.Discard)
				if actual, _ := os.ReadFile(file); err != nil || !bytes.Equal(actual, data) {
					t.Fatalf("actual %d bytes, %v", len(actual), err)
				}
			}
			if !slices.Equal(ranges, []string{"bytes=0-", "bytes=400-"}) {
				t.Errorf("asked for %q", ranges)
			}
		})
	}
}

func TestFailedDownloads(t *testing.T) {
	data := []byte("the archive")
	for expected, handler := range map[string]http.HandlerFunc{
		"wrong checksum": func(w http.ResponseWriter, r *http.Request) { serveBytes(w, r, []byte("something else")) },
		"404":            http.NotFound,
		"unexpected EOF": func(w http.ResponseWriter, _ *http.Request) { serveTruncated(w, data, 4) },
		"larger than": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(int64(2*maxArchiveSize)))
			_, _ = w.Write(data)
		},
	} {
		a := newArchive("b.zip", data)
		if _, err := a.fetch(t.Context(), startMirror(t, handler), io.Discard); err == nil ||
			!strings.Contains(err.Error(), expected) {
			t.Errorf("actual %v, expected %q", err, expected)
		}
		file, _ := a.getCachePath()
		if _, err := os.Stat(file); err == nil {
			t.Errorf("%s: the file was kept", expected)
		}
	}
}

type zipEntry struct {
	name string
	mode fs.FileMode
	data []byte
}

func buildZip(t *testing.T, entries ...zipEntry) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, e := range entries {
		header := zip.FileHeader{Name: e.name}
		header.SetMode(e.mode)
		f, err := w.CreateHeader(&header)
		testutil.Check(t, err)
		_, _ = f.Write(e.data)
	}
	testutil.Check(t, w.Close())
	return b.Bytes()
}

func TestEntryCannotEscapeItsDirectory(t *testing.T) {
	name := filepath.Join(t.TempDir(), "a.zip")
	testutil.Check(t, os.WriteFile(name, buildZip(t, zipEntry{"x86/../../Dockerfile", 0o644, nil}), 0o644))
	if err := writeBuildContext(io.Discard, name, name); err == nil ||
		!strings.Contains(err.Error(), "leaves its directory") {
		t.Errorf("actual %v", err)
	}
}
