package textutil

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

func TestStripControlCharacters(t *testing.T) {
	for input, expected := range map[string]string{
		"ordinary é 日本":     "ordinary é 日本",
		"a\x1b[2Jb":         "a [2Jb",
		"a\r\n\tb\x00\x7f":  "a   b  ",
		"a\u009b2J":         "a 2J",
		"a\x9b2J":           "a\uFFFD2J",
		"a\u202Eb\u2066c\a": "a b c ",
	} {
		if actual := StripControlCharacters(input); actual != expected {
			t.Errorf("%q: actual %q, expected %q", input, actual, expected)
		}
	}
}

func TestDecodeAndNewReaderReturnUTF8(t *testing.T) {
	for input, expected := range map[string]string{
		"": "", "a": "a", "aé": "aé", "\uFEFFaé": "aé", "\xff\xfea\x00\xe9\x00": "aé", "\xfe\xff\x00a\x00\xe9": "aé",
		"\xff\xfea\x00b": "a\uFFFD",
	} {
		if actual := string(Decode([]byte(input))); actual != expected {
			t.Errorf("Decode(%q): actual %q, expected %q", input, actual, expected)
		}
		if actual := string(testutil.Must(io.ReadAll(NewReader(strings.NewReader(input))))); actual != expected {
			t.Errorf("NewReader(%q): actual %q, expected %q", input, actual, expected)
		}
	}
}

func TestTruncateTextCountsRunes(t *testing.T) {
	text := strings.Repeat("é", 300)
	if TruncateText(text) != text || TruncateText(text+"é") != text+"..." {
		t.Errorf("actual %q, expected 300 characters and an ellipsis", TruncateText(text+"é"))
	}
}

func TestTruncateListDoesNotModifyItems(t *testing.T) {
	items := make([]string, MaxListItems+2)
	if actual := TruncateList(items)[MaxListItems:]; !slices.Equal(actual, []string{"and 2 more"}) ||
		items[MaxListItems] != "" {
		t.Errorf("actual suffix %q, items %q", actual, items)
	}
}

func TestWriteListSanitizesItemsAndOmitsEmptyList(t *testing.T) {
	var out strings.Builder
	WriteList(&out, "Empty", nil)
	WriteList(&out, "Title", []string{"a\nb"})
	if expected := "Title\n  a b\n\n"; out.String() != expected {
		t.Errorf("actual %q, expected %q", &out, expected)
	}
}
