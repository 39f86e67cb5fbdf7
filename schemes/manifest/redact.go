package manifest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/internal/activity"
	"github.com/patchproof/patchproof/internal/textutil"
)

// minSecretArgumentLength exempts an argument such as "1" or "-v", which occurs in any output.
const minSecretArgumentLength = 4

// minDistinctiveLength is the length from which a value is not expected in binary or encoded data by chance.
const minDistinctiveLength = 8

// newRedactor returns a replacer for what a hook may print and results must not contain: the values of hooks.env,
// the hook's arguments, and the path of its temporary directory dir, unless that is empty.
func (h *hookRunner) newRedactor(dir string, args []string) *strings.Replacer {
	replacements, secrets := map[string]string{dir: "$HOOK_DIR"}, map[string]string{}
	for _, arg := range args[1:] {
		if _, isFile := h.uses[normalizePath(arg)]; isFile || isPackCommand(args) {
			continue
		}
		for _, literal := range placeholder.Split(arg, -1) {
			// A tool may print only the value of --password=VALUE or pass:VALUE.
			for _, secret := range []string{literal, literal[strings.IndexAny(literal, "=:")+1:]} {
				if len(secret) >= minSecretArgumentLength {
					secrets[secret] = "[argument]"
				}
			}
		}
	}
	if filepath.IsAbs(args[0]) {
		replacements[args[0]] = filepath.Base(args[0])
	}
	for _, name := range h.secretVariables {
		for line := range strings.Lines(h.getVariable(name)) {
			if secret := strings.TrimSpace(line); secret != "" {
				secrets[secret] = "${" + name + "}"
			}
		}
	}
	for secret, replacement := range secrets {
		replacements[secret] = replacement
		for _, encoded := range listEncodings(secret) {
			replacements[encoded] = replacement
		}
	}
	delete(replacements, "")
	var pairs []string
	byLength := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	for _, secret := range slices.SortedFunc(maps.Keys(replacements), byLength) {
		pairs = append(pairs, secret, replacements[secret])
	}
	return strings.NewReplacer(pairs...)
}

// listEncodings returns secret as a URL, JSON, a hex dump and Base64 contain it. Base64 depends on the offset of
// secret in the encoded text, so each of the three alignments contributes the characters that only secret determines.
func listEncodings(secret string) []string {
	if len(secret) < minDistinctiveLength {
		return nil
	}
	quoted := strconv.Quote(secret)
	encodings := []string{
		url.QueryEscape(secret), url.PathEscape(secret), quoted[1 : len(quoted)-1], hex.EncodeToString([]byte(secret)),
		textutil.StripControlCharacters(secret), base64.StdEncoding.EncodeToString([]byte(secret)),
	}
	const groupSize = 3 // the bytes that Base64 encodes at a time
	for offset := range groupSize {
		aligned := []byte(secret[offset:])
		aligned = aligned[:len(aligned)/groupSize*groupSize]
		encodings = append(encodings, base64.StdEncoding.EncodeToString(aligned), base64.URLEncoding.EncodeToString(aligned))
	}
	return encodings
}

// warnOfSecrets warns if one of contents, which the hook hookName has written, has the value of one of hooks.env.
// The app and its patches are evidence, and cannot be redacted.
func (h *hookRunner) warnOfSecrets(ctx context.Context, hookName string, contents ...[]byte) {
	for _, name := range h.secretVariables {
		value := []byte(h.getVariable(name))
		if len(value) >= minDistinctiveLength &&
			slices.ContainsFunc(contents, func(content []byte) bool { return bytes.Contains(content, value) }) {
			activity.Warn(ctx, fmt.Sprintf("The %s hook of %s wrote the value of %s into its output, which the results "+
				"contain. Do not publish them if it is a secret.", hookName, h.schemeID, name), "")
		}
	}
}

// redactedError has the text of a hook's error without secrets.
type redactedError struct {
	text  string
	cause error
}

func (e redactedError) Error() string { return e.text }
func (e redactedError) Unwrap() error { return e.cause }

// removeHostDirectories returns sums, with each absolute path reduced to its last element.
func removeHostDirectories(sums map[string]string) map[string]string {
	portable := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		key := name
		if filepath.IsAbs(filepath.FromSlash(name)) {
			key = ".../" + filepath.Base(name)
			for portable[key] != "" {
				key = ".../" + key
			}
		}
		portable[key] = sums[name]
	}
	return portable
}
