package toolbox

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"hash"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/internal/guest/shell"
)

func (t toolbox) runCat(_ context.Context, c *shell.Call) error {
	return t.forEachInput(c, c.Args[1:], func(r io.Reader, _ string) error {
		_, err := io.Copy(c.Stdout, r)
		return err
	})
}

func (t toolbox) newDigestTool(algorithm func() hash.Hash) shell.Tool {
	return func(_ context.Context, c *shell.Call) error {
		return t.forEachInput(c, c.Args[1:], func(r io.Reader, name string) error {
			sum := algorithm()
			_, err := io.Copy(sum, r)
			if err == nil {
				c.Printf("%x  %s\n", sum.Sum(nil), name)
			}
			return err
		})
	}
}

func (t toolbox) runCmp(_ context.Context, c *shell.Call, isSet switchSet, args []string) error {
	a, errA := t.Files.ReadFile(c.ResolvePath(args[0]))
	b, errB := t.Files.ReadFile(c.ResolvePath(args[1]))
	if err := errors.Join(errA, errB); err != nil || bytes.Equal(a, b) {
		return err
	}
	if !isSet("s") {
		c.Printf("%s %s differ\n", args[0], args[1])
	}
	return shell.Exit(1)
}

const maxLineLength = 16 << 20

// forEachLine passes do every line with its newline, until do returns false.
func forEachLine(r io.Reader, do func(line []byte) bool) error {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(nil, maxLineLength)
	scanner.Split(func(data []byte, end bool) (int, []byte, error) {
		size, _, err := bufio.ScanLines(data, end)
		if size == 0 {
			return 0, nil, err
		}
		return size, data[:size], err
	})
	for scanner.Scan() && do(scanner.Bytes()) {
	}
	return scanner.Err()
}

// basicSyntax turns a POSIX basic expression into an extended one.
var basicSyntax = strings.NewReplacer(
	`\\`, `\\`, `\|`, `|`, `\(`, `(`, `\)`, `)`, `\{`, `{`, `\}`, `}`, `\+`, `+`, `\?`, `?`,
	`|`, `\|`, `(`, `\(`, `)`, `\)`, `{`, `\{`, `}`, `\}`, `+`, `\+`, `?`, `\?`,
)

func (t toolbox) runGrep(_ context.Context, c *shell.Call, isSet switchSet, args []string) error {
	expression := args[0]
	if isSet("F") {
		expression = regexp.QuoteMeta(expression)
	} else if !isSet("E") {
		expression = basicSyntax.Replace(expression)
	}
	if isSet("i") {
		expression = "(?i)" + expression
	}
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return err
	}
	found := false
	err = t.forEachInput(c, args[1:], func(r io.Reader, name string) error {
		prefix, count := "", 0
		if len(args) > 2 {
			prefix = name + ":"
		}
		var closed error
		err := forEachLine(r, func(line []byte) bool {
			line = bytes.TrimSuffix(line, []byte("\n"))
			if pattern.Match(line) == isSet("v") {
				return true
			}
			found, count = true, count+1
			if !isSet("q") && !isSet("c") {
				_, closed = io.WriteString(c.Stdout, prefix+string(line)+"\n")
			}
			return !isSet("q") && closed == nil
		})
		if isSet("c") {
			c.Printf("%s%d\n", prefix, count)
		}
		return errors.Join(err, closed)
	})
	if err == nil && !found {
		return shell.Exit(1)
	}
	return err
}

// parseLineCount parses the options of head and tail: -n COUNT, or just -COUNT.
func parseLineCount(c *shell.Call) (uint, []string, error) {
	if len(c.Args) > 1 && strings.HasPrefix(c.Args[1], "-") {
		if count, err := strconv.ParseUint(c.Args[1][1:], 10, 31); err == nil {
			return uint(count), c.Args[2:], nil
		}
	}
	flags := c.NewFlagSet()
	count := flags.UintP("lines", "n", 10, "")
	args, err := parseOperands(c, flags, 0)
	return *count, args, err
}

func (t toolbox) runHead(_ context.Context, c *shell.Call) error {
	count, args, err := parseLineCount(c)
	if err != nil || count == 0 {
		return err
	}
	return t.forEachInput(c, args, func(r io.Reader, _ string) error {
		remaining := count
		return forEachLine(r, func(line []byte) bool {
			c.Printf("%s", line)
			remaining--
			return remaining > 0
		})
	})
}

func (t toolbox) runTail(_ context.Context, c *shell.Call) error {
	count, args, err := parseLineCount(c)
	if err != nil {
		return err
	}
	return t.forEachInput(c, args, func(r io.Reader, _ string) error {
		var last [][]byte
		err := forEachLine(r, func(line []byte) bool {
			last = append(last, slices.Clone(line))
			if uint(len(last)) > count {
				last = last[1:]
			}
			return true
		})
		c.Printf("%s", bytes.Join(last, nil))
		return err
	})
}

func (t toolbox) runWc(_ context.Context, c *shell.Call, isSet switchSet, args []string) error {
	return t.forEachInput(c, args, func(r io.Reader, name string) error {
		var counts [3]int
		err := forEachLine(r, func(line []byte) bool {
			counts[0] += bytes.Count(line, []byte("\n"))
			counts[1] += len(bytes.Fields(line))
			counts[2] += len(line)
			return true
		})
		var columns []string
		for i, letter := range []string{"l", "w", "c"} {
			if isSet(letter) || !slices.ContainsFunc([]string{"l", "w", "c"}, isSet) {
				columns = append(columns, strconv.Itoa(counts[i]))
			}
		}
		if name != "-" {
			columns = append(columns, name)
		}
		c.Printf("%s\n", strings.Join(columns, " "))
		return err
	})
}
