// Command patchproof proves whether an Android hot-fix scheme works.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/patchproof/patchproof/internal/cli"
)

func main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	// A second signal aborts a slow cleanup. One within a second is ignored, because `timeout` sends its signal twice.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	status := cli.Main(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}
