package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func FuzzLogDecoderChunking(f *testing.F) {
	f.Add("one", "two\nlines", uint8(3))
	f.Fuzz(func(t *testing.T, tag, message string, size uint8) {
		var actual []string
		decoder := logDecoder{emit: func(priority byte, tag, message string) {
			actual = append(actual, fmt.Sprintf("%c/%s/%s", priority, tag, message))
		}}
		record := "W" + tag + "\x00" + message + ".\x00"
		for chunk := range slices.Chunk([]byte(record+record), 1+int(size)) {
			_, _ = decoder.Write(chunk)
		}
		expected := "W/" + tag + "/" + message + "."
		valid := len(record) <= maxRecord && !strings.Contains(expected, "\x00")
		if valid && !slices.Equal(actual, []string{expected, expected}) {
			t.Errorf("actual %q", actual)
		}
	})
}

func FuzzStderrDecoderChunking(f *testing.F) {
	f.Add("a message", uint8(3))
	f.Fuzz(func(t *testing.T, message string, size uint8) {
		var actual []string
		var other strings.Builder
		decoder := stderrDecoder{other: &other, emit: func(priority byte, tag, message string) {
			actual = append(actual, fmt.Sprintf("%c/%s/%s", priority, tag, message))
		}}
		input := "dalvikvm W 01-08 15:00:00    12    13 oat_file.cc:45] " + message + "\nnot a log line\n" +
			"01-08 15:00:00.123 12345 12345 E System  : no: position\n" +
			"01-08 15:00:00.123     1     1 F dalvikvm: runtime.cc:707 abort\nno line feed"
		for chunk := range slices.Chunk([]byte(input), 1+int(size)) {
			_, _ = decoder.Write(chunk)
		}
		decoder.flush()
		if strings.Contains(message, "\n") || len(input) > maxLineLength {
			return
		}
		expected := []string{"W/dalvikvm/" + message, "E/System/no: position", "F/dalvikvm/abort"}
		if !slices.Equal(actual, expected) || other.String() != "not a log line\nno line feed" {
			t.Errorf("logged %q, and passed on %q", actual, other.String())
		}
	})
}
