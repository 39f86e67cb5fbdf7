package bench

import (
	"fmt"
	"testing"
	"time"
)

// job is an operation to time. It returns the duration of the measured part.
type job func(b *testing.B) time.Duration

// comparison is the job under test and an optional baseline.
type comparison struct {
	subject      job
	baselineName string
	baseline     job
}

// measure reports the subject's time in ms and, as x-BASELINE, its speedup over the baseline.
func (c comparison) measure(b *testing.B) time.Duration {
	var subject, baseline time.Duration
	for b.Loop() {
		subject += c.subject(b)
		if c.baseline != nil {
			baseline += c.baseline(b)
		}
	}
	b.ReportMetric(0, "ns/op") // it would include the baseline
	b.ReportMetric(subject.Seconds()*1000/float64(b.N), "ms")
	if c.baseline != nil {
		b.ReportMetric(baseline.Seconds()/subject.Seconds(), "x-"+c.baselineName)
	}
	return subject / time.Duration(b.N)
}

// compareAtBothSizes runs a comparison at the usual size and at ten times that. The second also reports its growth:
// its time divided by that of the first, which should not be much above 10.
func compareAtBothSizes(b *testing.B, at func(b *testing.B, scale int) comparison) {
	var usual time.Duration
	for _, scale := range []int{1, 10} {
		b.Run(fmt.Sprintf("%dx", scale), func(b *testing.B) {
			if elapsed := at(b, scale).measure(b); scale == 1 {
				usual = elapsed
			} else if usual > 0 {
				b.ReportMetric(elapsed.Seconds()/usual.Seconds(), "growth")
			}
		})
	}
}
