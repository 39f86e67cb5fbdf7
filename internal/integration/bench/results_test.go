package bench

import (
	"fmt"
	"testing"
)

// ensureCertificate returns the output directory of a certify run.
func ensureCertificate(b *testing.B, scale int) string {
	return ensureSharedFile(b, fmt.Sprint("certificate", scale), func(path string) { newCertifyJob(scale, path)(b) })
}

// BenchmarkVerify is compared with hashing the same files, which verify does before it judges each trial again.
func BenchmarkVerify(b *testing.B) {
	compareAtBothSizes(b, func(b *testing.B, scale int) comparison {
		dir := ensureCertificate(b, scale)
		c := compareWithTool(newCommandJob(exitFindings, "verify", dir), "find", dir, "-type", "f", "-exec", "sha256sum",
			"{}", "+")
		c.baselineName = "sha256sum"
		return c
	})
}

func BenchmarkReport(b *testing.B) {
	for _, format := range []string{"html", "junit", "markdown"} {
		b.Run(format, func(b *testing.B) {
			compareAtBothSizes(b, func(b *testing.B, scale int) comparison {
				return comparison{subject: newCommandJob(exitSuccess, "report", format, ensureCertificate(b, scale))}
			})
		})
	}
	b.Run("diff", func(b *testing.B) {
		compareAtBothSizes(b, func(b *testing.B, scale int) comparison {
			return comparison{subject: newCommandJob(exitSuccess, "report", "diff", ensureCertificate(b, scale),
				ensureCertificate(b, scale))}
		})
	})
	b.Run("merge", func(b *testing.B) {
		compareAtBothSizes(b, func(b *testing.B, scale int) comparison {
			dir := ensureCertificate(b, scale)
			return compareWithTool(newCommandJob(exitSuccess, "report", "merge", "--out", newPathPlaceholder, dir), "cp", "-R",
				dir, newPathPlaceholder)
		})
	})
}
