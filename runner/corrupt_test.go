package runner

import (
	"archive/zip"
	"bytes"
	"slices"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

func TestRemoveSignatureRetainsOtherEntries(t *testing.T) {
	expected := []string{"META-INF/MANIFEST.MF", "classes.dex", "assets/design.txt", "signature/classes.dex"}
	signatures := []string{"META-INF/CERT.SF", "META-INF/CERT.RSA", "META-INF/signature", "patch.sig", "patch_sign.txt"}
	var patch bytes.Buffer
	out := zip.NewWriter(&patch)
	for _, name := range slices.Concat(signatures, expected) {
		testutil.Must(out.Create(name))
	}
	testutil.Check(t, out.Close())
	unsigned := testutil.Must(removeSignature(patch.Bytes()))
	var actual []string
	for _, file := range testutil.Must(zip.NewReader(bytes.NewReader(unsigned), int64(len(unsigned)))).File {
		actual = append(actual, file.Name)
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

func TestRemoveSignatureDoesNotChangeOtherFormats(t *testing.T) {
	if actual := testutil.Must(removeSignature([]byte("no zip"))); string(actual) != "no zip" {
		t.Errorf("got %q", actual)
	}
}
