package logd

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest/shell"
)

// Priorities lists the priority letters, lowest first. A filter's S is above them all.
const Priorities = "VDIWEF"

const timeLayout = "01-02 15:04:05.000"

// formats maps each -v format to a function that appends the prefix of a line.
var formats = map[string]func(b []byte, e *Entry) []byte{
	"raw":   func(b []byte, _ *Entry) []byte { return b },
	"tag":   func(b []byte, e *Entry) []byte { return fmt.Appendf(b, "%c/%-8s: ", e.Priority, e.Tag) },
	"brief": appendBriefPrefix,
	"time": func(b []byte, e *Entry) []byte {
		return appendBriefPrefix(append(e.Time.AppendFormat(b, timeLayout), ' '), e)
	},
	"threadtime": func(b []byte, e *Entry) []byte {
		return fmt.Appendf(e.Time.AppendFormat(b, timeLayout), " %5d %5d %c %-8s: ", e.PID, e.TID, e.Priority, e.Tag)
	},
}

func appendBriefPrefix(b []byte, e *Entry) []byte {
	return fmt.Appendf(b, "%c/%-8s(%5d): ", e.Priority, e.Tag, e.PID)
}

// printer is the filter and the output format of one logcat command.
type printer struct {
	prefix func([]byte, *Entry) []byte
	levels map[string]int // the lowest priority shown, by tag or "*"
	pid    int
}

func (v *printer) parseFilters(specs []string) error {
	for spec := range strings.FieldsSeq(strings.Join(specs, " ")) {
		tag, letter, given := strings.Cut(spec, ":")
		level := strings.Index(Priorities+"S", strings.ToUpper(letter))
		if given && (len(letter) != 1 || level < 0) {
			return fmt.Errorf("invalid filter expression %q", spec)
		}
		v.levels[tag] = level
	}
	return nil
}

func (v *printer) isVisible(e *Entry) bool {
	level, listed := v.levels[e.Tag]
	if !listed {
		level = v.levels["*"]
	}
	return strings.IndexByte(Priorities, e.Priority) >= level && (v.pid == 0 || v.pid == e.PID)
}

func (v *printer) writeEntries(w io.Writer, text []byte, entries []Entry) ([]byte, error) {
	for i := range entries {
		if e := &entries[i]; v.isVisible(e) {
			for line := range strings.SplitSeq(strings.TrimSuffix(e.Message, "\n"), "\n") {
				text = append(append(v.prefix(text, e), line...), '\n')
			}
		}
		if len(text) > 32<<10 || len(text) > 0 && i == len(entries)-1 {
			if _, err := w.Write(text); err != nil {
				return nil, err
			}
			text = text[:0]
		}
	}
	return text, nil
}

// RunLogcat is the logcat command. The guest has one buffer, whichever -b names.
func (b *Buffer) RunLogcat(ctx context.Context, c *shell.Call) error {
	v := printer{levels: map[string]int{}}
	flags := c.NewFlagSet()
	format := flags.StringP("format", "v", "brief", "")
	if b.api >= apilevel.Marshmallow {
		*format = "threadtime"
	}
	clearLog, dump, silent := flags.BoolP("clear", "c", false, ""), flags.BoolP("dump", "d", false, ""),
		flags.BoolP("silent", "s", false, "")
	tail, recent := flags.UintP("tail", "t", 0, ""), new(uint)
	flags.StringArrayP("buffer", "b", nil, "")
	if b.api >= apilevel.ART {
		flags.UintVarP(recent, "recent", "T", 0, "")
	}
	if b.api >= apilevel.Nougat {
		flags.IntVar(&v.pid, "pid", 0, "")
	}
	if err := flags.Parse(c.Args[1:]); err != nil {
		return err
	}
	if *clearLog {
		b.clear()
		return nil
	}
	v.prefix = formats[*format]
	if v.prefix == nil {
		return fmt.Errorf("invalid parameter %q to -v", *format)
	}
	if *silent {
		v.levels["*"] = len(Priorities)
	}
	if err := v.parseFilters(flags.Args()); err != nil {
		return err
	}
	entries, position, _ := b.readFrom(0)
	if count := cmp.Or(*tail, *recent); count > 0 && count < uint(len(entries)) {
		entries = entries[len(entries)-int(count):]
	}
	text := []byte("--------- beginning of main\n")
	if b.api < apilevel.ART {
		text = []byte("--------- beginning of /dev/log/main\n")
	}
	for ctx.Err() == nil {
		var err error
		if text, err = v.writeEntries(c.Stdout, text, entries); err != nil || *dump || *tail > 0 {
			return err
		}
		var grown <-chan struct{}
		entries, position, grown = b.readFrom(position)
		if len(entries) == 0 {
			select {
			case <-grown:
			case <-ctx.Done():
			}
		}
	}
	return ctx.Err()
}

func (b *Buffer) RunLog(_ context.Context, c *shell.Call) error {
	flags := c.NewFlagSet()
	flags.SetInterspersed(false)
	priority, tag := flags.StringP("priority", "p", "i", ""), flags.StringP("tag", "t", "log", "")
	if err := flags.Parse(c.Args[1:]); err != nil {
		return err
	}
	letter := strings.ToUpper(*priority)
	if len(letter) != 1 || !strings.Contains(Priorities, letter) {
		return fmt.Errorf("bad priority %q", *priority)
	}
	message := strings.Join(flags.Args(), " ")
	if b.api < apilevel.Nougat {
		message += " " // Toolbox ends every word with a space.
	}
	b.Print(c.PID, letter[0], *tag, message)
	return nil
}
