package apk

import (
	"bytes"
	"crypto"
	_ "crypto/sha1" // for jarDigests
	_ "crypto/sha256"
	_ "crypto/sha512"
	"encoding/base64"
	"strings"
)

// manifestSection is one paragraph of MANIFEST.MF or a signature file. Keys are in lower case.
type manifestSection struct {
	raw    []byte
	values map[string]string
}

func formatSection(lines ...string) (b []byte) {
	const maxLine = 70 // without the line ending
	for _, line := range lines {
		for width := maxLine; len(line) > width; width = maxLine - 1 {
			b, line = append(append(b, line[:width]...), "\r\n "...), line[width:]
		}
		b = append(append(b, line...), "\r\n"...)
	}
	return append(b, "\r\n"...)
}

// parseSections returns the main section, and the others by the name of their entry.
func parseSections(data []byte) (main manifestSection, named map[string]manifestSection) {
	named = map[string]manifestSection{}
	for first := true; len(data) > 0; first = false {
		if !first {
			data = bytes.TrimLeft(data, "\r\n")
		}
		s := parseSection(data)
		data = data[len(s.raw):]
		if name, ok := s.values["name"]; first {
			main = s
		} else if ok {
			named[name] = s
		}
	}
	return main, named
}

func parseSection(data []byte) manifestSection {
	var lines [][]byte
	size := 0
	for line := range bytes.Lines(data) {
		size += len(line)
		line = bytes.TrimRight(line, "\r\n")
		if len(line) == 0 {
			break
		}
		if last := len(lines) - 1; line[0] == ' ' && last >= 0 {
			lines[last] = append(lines[last], line[1:]...)
		} else {
			lines = append(lines, bytes.Clone(line))
		}
	}
	s := manifestSection{data[:size], make(map[string]string, len(lines))}
	for _, line := range lines {
		key, value, _ := strings.Cut(string(line), ": ")
		s.values[strings.ToLower(key)] = value
	}
	return s
}

// jarDigests are the digests that a section may state, strongest first.
var jarDigests = []struct {
	name string
	hash crypto.Hash
}{{"sha-512", crypto.SHA512}, {"sha-384", crypto.SHA384}, {"sha-256", crypto.SHA256}, {"sha1", crypto.SHA1}}

func computeHash(hash crypto.Hash, parts ...[]byte) []byte {
	h := hash.New()
	for _, p := range parts {
		h.Write(p)
	}
	return h.Sum(nil)
}

func encodeDigest(hash crypto.Hash, data []byte) string {
	return base64.StdEncoding.EncodeToString(computeHash(hash, data))
}

// checkDigest compares data with the strongest digest in s whose key ends in suffix. stated is false if there is none.
func (s manifestSection) checkDigest(suffix string, data []byte) (matches, stated bool) {
	for _, d := range jarDigests {
		if expected, ok := s.values[d.name+suffix]; ok {
			return expected == encodeDigest(d.hash, data), true
		}
	}
	return false, false
}
