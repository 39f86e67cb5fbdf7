package adb

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/patchproof/patchproof/internal/android/adbwire"
	"github.com/patchproof/patchproof/internal/testutil"
)

// decodeTerminal reads a terminal in pieces of the given size.
func decodeTerminal(raw []byte, piece int) (text []byte, status int, err error) {
	t, b := newTerminalDecoder(bytes.NewReader(raw), ":X:"), make([]byte, piece)
	for {
		id, n, err := t.Next(b)
		if err != nil {
			return text, -1, err
		}
		if id == adbwire.Exit {
			return text, int(b[0]), nil
		}
		text = append(text, b[:n]...)
	}
}

func TestTerminal(t *testing.T) {
	for _, c := range []struct {
		raw, text string
		status    int
	}{
		// Recorded from the adbd of Android 4.4.2.
		{"a:X:3\r\n", "a", 3},
		{"Killed \r\n:X:137\r\n", "Killed \n", 137},
		{"sh: no closing quote\r\n:X:1\r\n", "sh: no closing quote\n", 1},
		{"/system/bin/sh: no closing quote\r\n", "/system/bin/sh: no closing quote\n", -1},
		{"a\r\nb\r\r\nc\td\x00e\xff", "a\nb\r\nc\td\x00e\xff", -1},
		// The marker without a status, a status cut short, and a last CR.
		{"sh -c echo :X:$?\r\n:X:0\r\n", "sh -c echo :X:$?\n", 0},
		{":X:12", ":X:12", -1},
		{"a\r:X:0\r\n", "a\r", 0},
	} {
		for _, piece := range []int{1, 2, 100} {
			if text, status, _ := decodeTerminal([]byte(c.raw), piece); string(text) != c.text || status != c.status {
				t.Errorf("%q in pieces of %d: actual %q, status %d", c.raw, piece, text, status)
			}
		}
	}
}

func FuzzTerminal(f *testing.F) {
	f.Add([]byte("a\r\n:X\r:\n"), byte(7), byte(2))
	f.Fuzz(func(t *testing.T, text []byte, status, piece byte) {
		_, _, _ = decodeTerminal(text, int(piece)+1)
		if bytes.Contains(append(slices.Clone(text), ':'), []byte(":X:")) {
			return
		}
		var raw bytes.Buffer
		fmt.Fprintf(crlfWriter{&raw}, "%s:X:%d\n", text, status)
		actual, actualStatus, err := decodeTerminal(raw.Bytes(), int(piece)+1)
		if err != nil || !bytes.Equal(actual, text) || actualStatus != int(status) {
			t.Errorf("actual %q, status %d, %v", actual, actualStatus, err)
		}
	})
}

func FuzzQuote(f *testing.F) {
	f.Add("a=b", "it's $HOME `x` \\ \"*\"\n~")
	f.Add("", "#{a,b}")
	f.Fuzz(func(t *testing.T, a, b string) {
		if strings.ContainsAny(a+b, "\x00\r") || !utf8.ValidString(a) || !utf8.ValidString(b) {
			return // the parser below does not keep these
		}
		script, err := syntax.NewParser(syntax.Variant(syntax.LangMirBSDKorn)).Parse(strings.NewReader(Quote("x", a, b)), "")
		testutil.Check(t, err)
		words, err := expand.Fields(nil, script.Stmts[0].Cmd.(*syntax.CallExpr).Args...)
		if err != nil || !slices.Equal(words, []string{"x", a, b}) {
			t.Errorf("actual %q, %v", words, err)
		}
	})
}

// FuzzResponses plays arbitrary bytes as a sync service's and a server's answer.
func FuzzResponses(f *testing.F) {
	f.Add([]byte("FAIL\x19\x00\x00\x00No such file or directory"))
	f.Add([]byte("FAIL0006closed"))
	f.Fuzz(func(t *testing.T, response []byte) {
		_, _, syncErr := readSyncResponse(bytes.NewReader(response), adbwire.SyncOkay)
		serverErr := sendRequest(struct {
			io.Reader
			io.Writer
		}{bytes.NewReader(response), io.Discard}, "host:devices")
		if (syncErr == nil || serverErr == nil) && !bytes.HasPrefix(response, []byte("OKAY")) {
			t.Error("taken for success")
		}
	})
}

// FuzzDaemon has a whole client talk to a daemon that answers every stream with the same bytes.
// Each call must end, within its limit.
func FuzzDaemon(f *testing.F) {
	f.Add([]byte("\x01\x02\x00\x00\x00hi\x02\x01\x00\x00\x00!\x03\x01\x00\x00\x00\x07"), true)
	f.Add([]byte("DATA\x02\x00\x00\x00hiDONE\x00\x00\x00\x00OKAY\x00\x00\x00\x00"), false)
	f.Add([]byte("STAT\xa4\x81\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00"), true)
	f.Add([]byte("FAIL\x11\x00\x00\x00Permission denied"), false)
	f.Add([]byte("echo a\r\nMARK0\r\na\r\nMARK3\r\nMARK0\r\n"), false)
	f.Fuzz(func(t *testing.T, response []byte, modern bool) {
		const limit = 16
		api, banner := 19, "device::"
		if modern {
			api, banner = 28, "device::features=shell_v2"
		}
		c, err := Connect(t.Context(), newPipeDialer(func(conn net.Conn) {
			mux, err := adbwire.Serve(conn, api, banner, func(service string) adbwire.Handler {
				return func(s *adbwire.Stream) {
					if !modern || service == "sync:" {
						_, _ = s.Read(make([]byte, 1))
					}
					_, _ = s.Write(bytes.ReplaceAll(response, []byte("MARK"), anyMarker.Find([]byte(service))))
				}
			})
			if err == nil {
				<-mux.Done()
				mux.Close()
			}
		}), WithOutputLimit(limit))
		testutil.Check(t, err)
		defer c.Close()
		result, err := c.Shell(t.Context(), "echo a")
		if len(result.Text()) > limit || (err == nil) != (result.Status >= 0) {
			t.Errorf("actual %+v, %v", result, err)
		}
		if data, err := c.Pull(t.Context(), "/a"); len(data) > limit || err == nil &&
			!bytes.Contains(response, []byte("DONE")) {
			t.Errorf("pulled %q, %v", data, err)
		}
		_, _ = c.Stat(t.Context(), "/a")
	})
}

var anyMarker = regexp.MustCompile(`:[0-9a-f]{16}:`)

// FuzzHandshake plays any packets as a daemon's greeting.
func FuzzHandshake(f *testing.F) {
	f.Add(wire.Append(wire.Append(nil, adbwire.Packet{Command: adbwire.CLSE}), hello))
	f.Add(wire.Append(nil, adbwire.Packet{Command: adbwire.AUTH, Arg0: adbwire.AuthToken, Data: make([]byte, 20)}))
	f.Add(wire.Append(nil, adbwire.Packet{Command: adbwire.STLS}))
	noKey := filepath.Join(f.TempDir(), "adbkey")
	f.Fuzz(func(t *testing.T, greeting []byte) {
		conn, _ := newPipeDialer(func(conn net.Conn) {
			_, _ = wire.Read(conn)
			_, _ = conn.Write(greeting)
		})(t.Context())
		defer conn.Close()
		if l, err := performHandshake(conn, responseTimeout, noKey); err == nil {
			defer l.close()
			if !bytes.Contains(greeting, []byte("CNXN")) || l.maxServiceLength < adbwire.PayloadV1-1 {
				t.Errorf("connected, with a limit of %d", l.maxServiceLength)
			}
		}
	})
}
