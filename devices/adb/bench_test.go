package adb

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/patchproof/patchproof/internal/testutil"
)

// comparison is one operation, performed by the client and by the adb command.
type comparison struct {
	runClient   func(c *Client, remote string) error
	commandArgs func(remote string) []string
}

// run takes turns between the two, so that both meet the same load, and reports how many times as
// fast the client is. An old daemon serves one connection, so its turns are long ones.
func (r comparison) run(b *testing.B, rounds int) {
	address := findRealDevice(b, directRoute)
	if _, err := exec.LookPath("adb"); err != nil {
		b.Skip("needs the adb command")
	}
	remote := fmt.Sprintf("/data/local/tmp/adbbench-%d", os.Getpid())
	timed := func(do func() error) time.Duration {
		var start time.Time
		for i := range rounds + 1 {
			if i == 1 { // the first warms up
				start = time.Now()
			}
			testutil.Check(b, do())
		}
		return time.Since(start)
	}
	client := func(c *Client, err error) time.Duration {
		testutil.Check(b, err)
		defer c.Close()
		defer func() { _, _ = c.Shell(b.Context(), "rm "+remote) }()
		return timed(func() error { return r.runClient(c, remote) })
	}
	var direct, relayed, command time.Duration
	for b.Loop() {
		direct += client(Dial(b.Context(), address))
		server, stop := startADBServer(b, address)
		words := append([]string{"-L", "tcp:" + server, "-s", address}, r.commandArgs(remote)...)
		command += timed(func() error { return exec.Command("adb", words...).Run() })
		relayed += client(DialViaServer(b.Context(), address, WithServer(server)))
		stop()
	}
	b.ReportMetric(float64(direct)/float64(b.N*rounds), "ns/op")
	b.ReportMetric(float64(command)/float64(direct), "x-adb")
	b.ReportMetric(float64(command)/float64(relayed), "x-adb-via-server")
}

// startADBServer starts a server of our own that contains the daemon, and no device of the user's.
func startADBServer(b *testing.B, daemon string) (address string, stop func()) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	testutil.Check(b, err)
	address = free.Addr().String()
	free.Close()
	_, port, _ := net.SplitHostPort(address)
	server := exec.CommandContext(b.Context(), "adb", "-L", "tcp:"+port, "nodaemon", "server")
	server.Env = append(os.Environ(), "HOME="+b.TempDir(), "ADB_USB=0", "ADB_MDNS=0", "ADB_EMU=0",
		"ADB_LOCAL_TRANSPORT_MAX_PORT=1")
	testutil.Check(b, server.Start())
	stop = func() { _ = server.Process.Kill(); _ = server.Wait() }
	b.Cleanup(stop)
	for range 200 {
		time.Sleep(50 * time.Millisecond)
		_, _ = options{server: address}.resolveServer().runQuery(b.Context(), "host:connect:"+daemon)
		if c, err := DialViaServer(b.Context(), daemon, WithServer(address)); err == nil {
			c.Close()
			return address, stop
		}
	}
	b.Fatalf("the adb server does not reach %s", daemon)
	return "", nil
}

func BenchmarkShell(b *testing.B) {
	for name, size := range map[string]int{"small": 50, "tenfold": 500} {
		command := "echo " + strings.Repeat("x", size)
		b.Run(name, func(b *testing.B) {
			comparison{func(c *Client, _ string) error {
				result, err := c.Shell(b.Context(), command)
				if err == nil && len(result.Stdout) != size+1 {
					err = fmt.Errorf("actual %q", result.Stdout)
				}
				return err
			}, func(string) []string { return []string{"shell", command} }}.run(b, 100)
		})
	}
}

func BenchmarkPush(b *testing.B) {
	for name, size := range map[string]int{"small": 2 << 20, "tenfold": 20 << 20} {
		b.Run(name, func(b *testing.B) {
			data, local := generateBytes(size), filepath.Join(b.TempDir(), "data")
			testutil.Check(b, os.WriteFile(local, data, 0o644))
			comparison{func(c *Client, remote string) error { return c.Push(b.Context(), remote, data, 0o644) },
				func(remote string) []string { return []string{"push", local, remote} }}.run(b, 5)
		})
	}
}
