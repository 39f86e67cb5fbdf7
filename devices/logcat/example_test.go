package logcat_test

import (
	"fmt"
	"strings"

	"github.com/patchproof/patchproof/devices/logcat"
)

func ExampleParseCrashes() {
	const text = `--------- beginning of crash
01-02 11:08:12.533 11723 11737 E AndroidRuntime: FATAL EXCEPTION: main
01-02 11:08:12.533 11723 11737 E AndroidRuntime: Process: com.example, PID: 11723
01-02 11:08:12.543 11723 11737 E AndroidRuntime: java.lang.NoClassDefFoundError: app/Price
01-02 11:08:12.543 11723 11737 E AndroidRuntime: 	at app.Cart.total(Cart.java:5)`
	var lines []logcat.Line
	for one := range strings.SplitSeq(text, "\n") {
		if line, ok := logcat.Parse(one); ok {
			lines = append(lines, line)
		}
	}
	for _, crash := range logcat.ParseCrashes(lines) {
		fmt.Println(crash.Kind, crash.PID, crash.Causes)
	}
	// Output: java 11723 [java.lang.NoClassDefFoundError: app/Price]
}
