package artprofile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/proguard"
	"github.com/patchproof/patchproof/internal/testutil"
)

const sampleMapping = `shop.ui.Cart -> app.A:
    void <init>(shop.Item) -> <init>
      # {"id":"com.android.tools.r8.residualsignature","signature":"()V"}
shop.Item -> app.B:
    int shop.Merged.count -> a
`

func TestExpandRules(t *testing.T) {
	files := testutil.Must(parseDexFiles(openSampleAPK()))
	mapping := testutil.Must(proguard.Parse(strings.NewReader(sampleMapping)))
	for text, expected := range map[string]string{
		"Lapp/C; # a comment\r\n":                "[Lapp/C;] []",
		"Lapp/?;":                                "[Lapp/B; Lapp/A; Lapp/C; Lapp/D;] []",
		"Lshop/*;":                               "[Lapp/B;] []",
		"Lshop/**;":                              "[Lapp/B; Lapp/A;] []",
		"Lshop/Merged;":                          "[Lapp/B;] []",
		"Lshop/Gone;\nLsho/**;":                  "[] []",
		"HSPLshop/ui/**->**(**)**":               "[] [Lapp/A;-><init>()V]",
		"HLshop/ui/Cart;-><init>(Lshop/Item;)V":  "[] [Lapp/A;-><init>()V]",
		"SPLshop/ui/Cart;-><init>(Lshop/Item;)V": "[] []",
		"HLapp/BB;->*()*":                        "[] [Lapp/BB;-><init>()V]",
	} {
		expanded := testutil.Must(testutil.Must(ParseText([]byte(text))).ExpandRules(files, mapping))
		if actual := fmt.Sprint(expanded.Classes, expanded.Methods); actual != expected {
			t.Errorf("%q: actual %s, expected %s", text, actual, expected)
		}
	}
	long := Profile{Methods: []dex.MethodRef{{Class: strings.Repeat("*", maxPatternSize)}}}
	if _, err := long.ExpandRules(files, nil); err == nil {
		t.Error("a pattern over maxPatternSize was accepted")
	}
}
