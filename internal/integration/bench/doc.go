// Package bench times every command, the Ginkgo suites and the Go API, at the usual size and at ten
// times that, each against a baseline in the same run.
package bench
