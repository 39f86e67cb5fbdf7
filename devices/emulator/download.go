package emulator

import (
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/docker/go-units"
	"github.com/gofrs/flock"

	"github.com/patchproof/patchproof/internal/fsutil"
)

const (
	partSuffix = ".part"
	// stallTimeout bounds the time between two reads from the server.
	stallTimeout = time.Minute
	// maxArchiveSize is several times the largest system image.
	maxArchiveSize   = 8 << 30
	progressInterval = 3 * time.Second
)

func (a archive) getCachePath() (string, error) {
	dir, err := fsutil.HomeDirectory()
	return filepath.Join(dir, "downloads", path.Base(a.path)), err
}

// fetch returns the path of a verified copy of the archive, downloading what is missing of it.
func (a archive) fetch(ctx context.Context, mirror string, progress io.Writer) (string, error) {
	file, err := a.getCachePath()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(file), 0o755)
	}
	if err != nil {
		return "", err
	}
	lock := flock.New(file + ".lock")
	if _, err := lock.TryLockContext(ctx, time.Second); err != nil {
		return "", err
	}
	defer lock.Close()
	if a.verifyChecksum(file) == nil {
		return file, nil
	}
	url, part := strings.TrimSuffix(mirror, "/")+"/"+a.path, file+partSuffix
	// Resume a broken download as long as each attempt makes progress.
	for furthest := int64(0); ; {
		size, err := resumeDownload(ctx, url, part, progress)
		if err == nil {
			break
		}
		if size <= furthest || ctx.Err() != nil {
			return "", fmt.Errorf("download %s: %w", url, err)
		}
		furthest = size
	}
	if err := a.verifyChecksum(part); err != nil {
		return "", errors.Join(fmt.Errorf("download %s: %w", url, err), os.Remove(part))
	}
	return file, os.Rename(part, file)
}

func (a archive) verifyChecksum(name string) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	hash := sha1.New()
	if _, err := io.Copy(hash, f); err != nil {
		return err
	}
	if actual := hex.EncodeToString(hash.Sum(nil)); actual != a.sha1 {
		return fmt.Errorf("wrong checksum: the SHA-1 is %s, expected %s", actual, a.sha1)
	}
	return nil
}

// resumeDownload appends the rest of url to the file part. It returns the new size of part, or 0 if the request
// failed.
func resumeDownload(ctx context.Context, url, part string, progress io.Writer) (int64, error) {
	f, err := os.OpenFile(part, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	offset, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("nothing arrived for %s", stallTimeout)) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusRequestedRangeNotSatisfiable: // the file is complete, or the checksum will fail
		return offset, nil
	case http.StatusOK: // the server cannot resume
		if err := f.Truncate(0); err != nil {
			return 0, err
		}
		offset = 0
	case http.StatusPartialContent:
	default:
		return 0, errors.New(response.Status)
	}
	m := &progressWriter{out: progress, name: path.Base(url), done: offset, total: offset + response.ContentLength,
		stall: stall}
	_, err = io.Copy(io.MultiWriter(m, io.NewOffsetWriter(f, offset)), response.Body)
	m.printProgress()
	return m.done, errors.Join(err, f.Close())
}

// progressWriter counts the bytes of a download, prints the progress and resets the stall timer.
type progressWriter struct {
	out         io.Writer
	name        string
	done, total int64
	reported    time.Time
	stall       *time.Timer
}

func (m *progressWriter) Write(b []byte) (int, error) {
	if max(m.total, m.done+int64(len(b))) > maxArchiveSize {
		return 0, fmt.Errorf("the file is larger than %s", units.BytesSize(maxArchiveSize))
	}
	m.done += int64(len(b))
	m.stall.Reset(stallTimeout)
	if time.Since(m.reported) > progressInterval {
		m.printProgress()
	}
	return len(b), nil
}

func (m *progressWriter) printProgress() {
	m.reported = time.Now()
	fmt.Fprintf(m.out, "%s: %s of %s\n", m.name, units.HumanSize(float64(m.done)),
		units.HumanSize(float64(max(m.done, m.total))))
}
