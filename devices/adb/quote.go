package adb

import "strings"

// safeCharacters have no special meaning to a shell.
const safeCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@%="

// Quote joins args into a command line in which the device's shell sees each
// as one word, unchanged. It uses single quotes only, which carry any byte but
// NUL and mean the same in every release of mksh.
func Quote(args ...string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		// As the first word, NAME=VALUE would be an assignment.
		if arg == "" || strings.Trim(arg, safeCharacters) != "" || i == 0 && strings.Contains(arg, "=") {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		words[i] = arg
	}
	return strings.Join(words, " ")
}
