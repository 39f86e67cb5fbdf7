package devices

import (
	"cmp"
	"context"
	"time"
)

// The timeouts of calls to a device. They are long, because their only purpose is to end a hang.
const (
	bootTimeout     = 10 * time.Minute
	toolTimeout     = 3 * time.Minute // pm, am, cmd and file transfers; an install includes compilation
	responseTimeout = 30 * time.Second
	releaseTimeout  = time.Minute

	bootPollInterval = 500 * time.Millisecond
	markerTimeout    = time.Second // the wait for a log marker, before it is written again
)

// SetCallTimeout replaces the timeout of every later call to the device. Zero restores the defaults.
func (d *Device) SetCallTimeout(timeout time.Duration) { d.callTimeout.Store(int64(timeout)) }

// withTimeout returns a context that expires after the value from SetCallTimeout, or else after fallback.
func (d *Device) withTimeout(ctx context.Context, fallback time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, cmp.Or(time.Duration(d.callTimeout.Load()), fallback))
}
