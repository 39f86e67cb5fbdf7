package toolbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/internal/guest/shell"
)

// maxCopySize bounds one dd, which could otherwise fill the host's disk from /dev/zero.
const maxCopySize = 1 << 30

type zeroReader struct{}

func (zeroReader) Read(b []byte) (int, error) {
	clear(b)
	return len(b), nil
}

// ddOperands are dd's NAME=VALUE arguments, with the numbers in bytes.
type ddOperands struct {
	text                     map[string]string
	block, count, skip, seek int64
}

func parseDD(args []string) (*ddOperands, error) {
	o := &ddOperands{text: map[string]string{}, block: 512, count: -1}
	numbers := map[string]*int64{"bs": &o.block, "count": &o.count, "skip": &o.skip, "seek": &o.seek}
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		if name == "if" || name == "of" || arg == "conv=notrunc" || arg == "status=none" {
			o.text[name] = value
			continue
		}
		digits := strings.TrimRight(value, "kKmM")
		unit := map[string]int64{"": 1, "k": 1 << 10, "m": 1 << 20}[strings.ToLower(value[len(digits):])]
		n, err := strconv.ParseUint(digits, 10, 31)
		if numbers[name] == nil || err != nil || unit == 0 || int64(n)*unit > maxCopySize || name == "bs" && n == 0 {
			return nil, fmt.Errorf("bad operand %q", arg)
		}
		*numbers[name] = int64(n) * unit
	}
	o.count, o.skip, o.seek = o.count*o.block, o.skip*o.block, o.seek*o.block
	if max(o.count, o.skip, o.seek) > maxCopySize || o.count < 0 && o.text["if"] == "/dev/zero" {
		return nil, fmt.Errorf("the guest copies at most %d bytes", maxCopySize)
	}
	if o.count < 0 {
		o.count = maxCopySize
	}
	return o, nil
}

func (t toolbox) runDd(_ context.Context, c *shell.Call) error {
	o, err := parseDD(c.Args[1:])
	if err != nil {
		return err
	}
	switch input := o.text["if"]; input {
	case "/dev/zero":
		return t.copyBlocks(c, o, zeroReader{})
	case "":
		return t.copyBlocks(c, o, c.Stdin)
	default:
		return t.forEachInput(c, []string{input}, func(r io.Reader, _ string) error { return t.copyBlocks(c, o, r) })
	}
}

func (t toolbox) copyBlocks(c *shell.Call, o *ddOperands, in io.Reader) error {
	out := c.Stdout
	if name := o.text["of"]; name == shell.Null {
		out = io.Discard
	} else if name != "" {
		file, err := t.Files.OpenFile(c.ResolvePath(name), os.O_WRONLY|os.O_CREATE, 0o666)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = file.Seek(o.seek, io.SeekStart)
		if err == nil && o.text["conv"] == "" {
			err = file.Truncate(o.seek)
		}
		if err != nil {
			return err
		}
		out = file
	}
	if _, err := io.CopyN(io.Discard, in, o.skip); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	n, err := io.Copy(out, io.LimitReader(in, o.count))
	if o.text["status"] == "" {
		c.Warnf("%d+%d records in\n%[1]d+%d records out\n%d bytes transferred\n", n/o.block, min(n%o.block, 1), n)
	}
	return err
}
