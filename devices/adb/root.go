package adb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/patchproof/patchproof/internal/android/adbwire"
)

const (
	// disconnectTimeout bounds the wait for a restarting daemon to close the connection.
	disconnectTimeout = 2 * time.Second
	// maxRestarts limits the restarts of a daemon that does not change its user.
	maxRestarts = 3
)

// RootError means that the daemon refuses to change its user, as on a production build.
type RootError struct {
	Reason string // the daemon's message, if any
}

func (e *RootError) Error() string { return e.Reason }

// Root makes the daemon run as root, and returns once it does. It reports
// whether that took a restart, which ends every open stream. A refusal is a [*RootError].
func (c *Client) Root(ctx context.Context) (restarted bool, err error) {
	return c.changeUser(ctx, "root", "already running as root")
}

// Unroot undoes [Client.Root]. Daemons below API 23 refuse it.
func (c *Client) Unroot(ctx context.Context) error {
	_, err := c.changeUser(ctx, "unroot", "not running as root")
	return err
}

// changeUser requests service until the daemon returns finalResponse, which proves that it has restarted.
func (c *Client) changeUser(ctx context.Context, service, finalResponse string) (restarted bool, err error) {
	ctx, cancel := withDefaultTimeout(ctx, c.timeout)
	defer cancel()
	for restarts := 0; ; {
		response, err := c.requestRestart(ctx, service, finalResponse)
		switch {
		case errors.Is(err, adbwire.ErrRefused) && restarts == 0:
			err = &RootError{"adbd has no such service"}
		case err != nil:
			if restarts > 0 && !errors.Is(err, ErrClosed) && sleepUnlessCanceled(ctx, 100*time.Millisecond) {
				continue
			}
		case strings.Contains(response, finalResponse):
			return restarts > 0, nil
		case !isRestarting(response):
			err = &RootError{response}
		case restarts == maxRestarts:
			err = &RootError{"adbd restarts without changing its user"}
		default:
			restarts++
			continue
		}
		return restarts > 0, fmt.Errorf("adb %s: %w", service, err)
	}
}

// isRestarting also accepts an empty response, because the daemon can exit before sending one.
func isRestarting(response string) bool {
	return response == "" || strings.HasPrefix(response, "restarting")
}

func (c *Client) requestRestart(ctx context.Context, service, finalResponse string) (string, error) {
	l, err := c.getTransport(ctx)
	if err != nil {
		return "", err
	}
	stream, err := l.open(ctx, service+":")
	if err != nil {
		return "", err
	}
	defer stream.Close()
	defer closeOnCancel(ctx, stream)()
	text, err := io.ReadAll(io.LimitReader(stream, adbwire.PayloadV1))
	if err != nil && !errors.Is(err, ErrLost) {
		return "", preferContextError(ctx, err)
	}
	response := strings.TrimSpace(string(text))
	// A debuggable daemon exits after any response that is not the final one, even a refusal.
	if !strings.Contains(response, finalResponse) {
		select {
		case <-l.done:
		case <-ctx.Done():
		case <-time.After(disconnectTimeout):
		}
		l.close()
	}
	return response, nil
}
