package devices

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/devices/logcat"
	"github.com/patchproof/patchproof/internal/android/probelog"
)

// bareVMTag is the only tag that a dalvikvm started from the shell can log under.
const bareVMTag = "System"

// logRouter reads the device's one log stream and routes each line to the app that it concerns. It discards all other
// lines, so the log of a user's own apps never reaches the evidence.
type logRouter struct {
	device *Device

	streamMu sync.Mutex // held while the stream is replaced
	cancel   context.CancelFunc
	ended    chan struct{}

	mu      sync.Mutex
	live    bool            // whether the stream has passed its marker, and not ended
	logs    map[string]*Log // by package
	owners  map[int]*Log    // by pid
	reports map[int]*Log    // by the tid that is writing a crash dump or an ANR about the app
}

func newLogRouter(d *Device) *logRouter {
	return &logRouter{device: d, logs: map[string]*Log{}, owners: map[int]*Log{}, reports: map[int]*Log{}}
}

// startStream starts logcat, or restarts it if it has ended. Clearing the log is unreliable and would affect the
// device's owner, so it writes a marker and reads from there.
func (r *logRouter) startStream(ctx context.Context) error {
	r.streamMu.Lock()
	defer r.streamMu.Unlock()
	if r.ended != nil {
		select {
		case <-r.ended:
			r.cancel()
		default:
			return nil
		}
	}
	command := "logcat -v threadtime"
	if r.device.API >= apilevel.Lollipop {
		command += " -T 100"
	}
	if r.device.Kind == Attached {
		command += " " + runTagPrefix + r.device.runID + ":V"
	}
	ctx, done := r.device.withTimeout(ctx, responseTimeout)
	defer done()
	streamCtx, cancel := context.WithCancel(context.Background())
	detach := context.AfterFunc(ctx, cancel)
	defer detach()
	stream, err := r.device.client.Stream(streamCtx, command)
	if err != nil {
		cancel()
		return fmt.Errorf("follow the log: %w", err)
	}
	context.AfterFunc(streamCtx, func() { stream.Close() })
	marker, marked := rand.Text(), make(chan struct{})
	r.cancel, r.ended = cancel, make(chan struct{})
	go r.readStream(stream, marker, marked, r.ended)

	if err := r.writeMarker(ctx, marker, marked); err != nil {
		cancel()
		<-r.ended
		return fmt.Errorf("follow the log: %w", err)
	}
	return nil
}

// writeMarker writes the marker until the stream shows it. One can be too old for logcat's -T by the time
// that logcat has started, since a device that has just booted logs hundreds of lines a second.
func (r *logRouter) writeMarker(ctx context.Context, marker string, marked chan struct{}) error {
	for {
		if _, err := r.device.Shell(ctx, "log -t "+probelog.Tag+" "+marker); err != nil {
			return err
		}
		select {
		case <-marked:
			return nil
		case <-r.ended:
			return errors.New("logcat did not show a line written to the log")
		case <-time.After(markerTimeout):
		}
	}
}

// maxLogLine is far above the 4 KiB that one entry of the log can contain.
const maxLogLine = 64 << 10

func (r *logRouter) readStream(stream io.Reader, marker string, marked, ended chan struct{}) {
	defer close(ended)
	lines := bufio.NewReaderSize(stream, maxLogLine)
	for {
		text, err := lines.ReadSlice('\n')
		if err != nil {
			// text is a truncated line, which could be parsed as a wrong value.
			r.failLogs(err)
			return
		}
		switch line, ok := logcat.Parse(string(text)); {
		case !ok:
		case marker == "":
			r.routeLine(line)
		case line.Tag == probelog.Tag && strings.TrimSpace(line.Message) == marker:
			marker = ""
			r.mu.Lock()
			r.live = true
			r.mu.Unlock()
			close(marked)
		}
	}
}

var errLogEnded = errors.New("the device's log stream ended")

func (r *logRouter) failLogs(cause error) {
	if errors.Is(cause, bufio.ErrBufferFull) {
		cause = fmt.Errorf("a line is longer than %d KiB", maxLogLine>>10)
	}
	err := errLogEnded
	if !errors.Is(cause, io.EOF) {
		err = fmt.Errorf("%w: %w", err, cause)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.live = false
	for _, log := range r.logs {
		log.fail(err)
	}
}

func (r *logRouter) stop() {
	r.streamMu.Lock()
	defer r.streamMu.Unlock()
	if r.ended != nil {
		r.cancel()
		<-r.ended
	}
}

func (r *logRouter) routeLine(line logcat.Line) {
	r.mu.Lock()
	defer r.mu.Unlock()
	log := r.owners[line.PID]
	if log == nil {
		log = r.findLogForLine(line)
	}
	if log != nil {
		log.addLine(line)
	}
}

// findLogForLine finds the app that a line from some other process is about.
func (r *logRouter) findLogForLine(line logcat.Line) *Log {
	for name, log := range r.logs {
		if !containsPackageName(line.Message, name) {
			continue
		}
		if process, ok := line.StartedProcess(); ok && containsPackageName(process.Name, name) {
			r.owners[process.PID] = log
		} else if isWrittenForApp(line, name) {
			r.owners[line.PID] = log
		} else if line.Tag == "DEBUG" || strings.HasPrefix(line.Message, "ANR in ") {
			r.reports[line.TID] = log
		}
		return log
	}
	// An ANR continues with the CPU load of all other apps, and the next crash dump may be of any app.
	log := r.reports[line.TID]
	if log == nil || line.Tag == "DEBUG" && !strings.HasPrefix(line.Message, "*** ***") ||
		strings.HasPrefix(line.Message, "PID: ") {
		return log
	}
	delete(r.reports, line.TID)
	if strings.HasPrefix(line.Message, "Reason: ") {
		return log
	}
	return nil
}

// isWrittenForApp reports whether line, which contains the package name, is from the app's own process or its
// compiler, which from API 30 is dex2oat32 or dex2oat64. Any app may log under bareVMTag.
func isWrittenForApp(line logcat.Line, name string) bool {
	return line.Tag == probelog.Tag || strings.HasPrefix(line.Tag, "dex2oat") ||
		line.Tag == bareVMTag && strings.HasPrefix(line.Message, name+" ")
}

// containsPackageName reports whether text contains name other than as the prefix of a longer package name.
func containsPackageName(text, name string) bool {
	for {
		_, rest, found := strings.Cut(text, name)
		if !found {
			return false
		}
		next, _ := utf8.DecodeRuneInString(rest)
		if next != '.' && next != '_' && !unicode.IsLetter(next) && !unicode.IsDigit(next) {
			return true
		}
		text = rest
	}
}

func (r *logRouter) registerApp(name string) (*Log, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.live {
		return nil, errLogEnded
	}
	if r.logs[name] != nil {
		return nil, fmt.Errorf("%s is already in use on this device", name)
	}
	r.logs[name] = &Log{changed: make(chan struct{}, 1)}
	return r.logs[name], nil
}

func (r *logRouter) unregisterApp(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	isAppLog := func(_ int, log *Log) bool { return log == r.logs[name] }
	maps.DeleteFunc(r.owners, isAppLog)
	maps.DeleteFunc(r.reports, isAppLog)
	delete(r.logs, name)
}
