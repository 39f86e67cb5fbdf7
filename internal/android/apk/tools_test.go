package apk

import (
	"bytes"
	"crypto/x509"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

// These tests compare the package with Android's own tools, and skip where those are not installed.

func runTool(t *testing.T, dir, line string) string {
	t.Helper()
	args := strings.Fields(line)
	if _, err := exec.LookPath(args[0]); err != nil {
		t.Skip(err)
	}
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

// buildAPKForTarget returns the sample with a resource table, for a target SDK.
func buildAPKForTarget(target int, key *Key) []byte {
	a := testutil.Must(Open(buildSampleAPK()))
	root := testutil.Must(ParseXML([]byte(source)))
	root.findChild("uses-sdk").SetAttr("android:targetSdkVersion", strconv.Itoa(target))
	emptyTable := encodeChunk(2, encodeU32s(0), encodeChunk(chunkStringPool, make([]byte, 20)))
	return testutil.Must(a.Repack(root, []Entry{{Name: "resources.arsc", Data: emptyTable}}, key))
}

func TestAndroidToolsAcceptAPK(t *testing.T) {
	for target, withV2 := range map[int]string{29: "false", 30: "true"} {
		dir := t.TempDir()
		testutil.Check(t, os.WriteFile(filepath.Join(dir, "a.apk"), buildAPKForTarget(target, LoadTestKey()), 0o644))
		for _, c := range [][2]string{
			{"apksigner verify -v --min-sdk-version 19 a.apk",
				"(JAR signing): true\nVerified using v2 scheme (APK Signature Scheme v2): " + withV2},
			{"aapt dump xmltree a.apk AndroidManifest.xml", "android:versionCode(0x0101021b)=(type 0x10)0x7"},
			{"zipalign -c -v -p 4 a.apk", "libx.so (OK)"},
			{"zipalign -c -v 4 a.apk", "resources.arsc (OK)"},
		} {
			if out := runTool(t, dir, c[0]); !strings.Contains(out, c[1]) {
				t.Errorf("target SDK %d: %s:\n%s", target, c[0], out)
			}
		}
	}
}

// stripScheme returns an APK in whose signing block a scheme has an unknown id.
func stripScheme(data []byte, s signatureScheme) []byte {
	return bytes.Replace(data, encodeU32s(0, s.blockID), encodeU32s(0, 1), 1)
}

func TestVerifyReadsWhatApksignerWrites(t *testing.T) {
	if os.Getenv("PATCHPROOF_TEST_SLOW") == "" {
		t.Skip("set PATCHPROOF_TEST_SLOW to start a JVM a dozen times")
	}
	dir := t.TempDir()
	testutil.Check(t, os.WriteFile(filepath.Join(dir, "a.apk"), buildAPKForTarget(29, nil), 0o644))
	for kind, size := range map[string]string{"RSA": "", "DSA": " -keysize 1024", "EC": ""} {
		runTool(t, dir, "keytool -genkeypair -storepass secret -alias k -startdate -9y -validity 1 -keyalg "+kind+size+
			" -dname CN="+kind+" -keystore "+kind)
	}
	key := func(kind string) string { return " --ks " + kind + " --ks-pass pass:secret" }
	sign := func(options string) []byte {
		runTool(t, dir, "apksigner sign --out b.apk"+options+" a.apk")
		return testutil.Must(os.ReadFile(filepath.Join(dir, "b.apk")))
	}
	runTool(t, dir, "apksigner rotate --out lineage --old-signer"+key("RSA")+" --new-signer"+key("EC"))
	rotated := sign(key("RSA") + " --next-signer" + key("EC") + " --lineage lineage")
	v3 := sign(key("EC") + " --v2-signing-enabled false")
	runTool(t, dir, "jarsigner -keystore DSA -storepass secret -signedjar j.apk a.apk k")
	for name, c := range map[string]struct {
		data     []byte
		expected [4]string // the signer on API 23, 27, 32 and 35
	}{
		"DSA":               {sign(key("DSA")), [4]string{"DSA", "DSA", "DSA", "DSA"}},
		"jarsigner":         {testutil.Must(os.ReadFile(filepath.Join(dir, "j.apk"))), [4]string{"DSA", "DSA", "DSA", "DSA"}},
		"v1 and v3":         {v3, [4]string{"EC", "EC", "EC", "EC"}},
		"v3 gone beside v1": {stripScheme(v3, schemeV3), [4]string{"EC", "EC", "", ""}},
		"rotated":           {rotated, [4]string{"RSA", "RSA", "*", "EC"}},
		"v3 gone beside v2": {stripScheme(stripScheme(rotated, schemeV31), schemeV3), [4]string{"RSA", "RSA", "", ""}},
	} {
		for i, api := range []int{23, 27, 32, 35} {
			signer, err := testutil.Must(Open(c.data)).Verify(api)
			// Which key v3 has after a rotation depends on whether this apksigner knows v3.1.
			if (err != nil) != (c.expected[i] == "") ||
				err == nil && c.expected[i] != "*" && signer.Subject.CommonName != c.expected[i] {
				t.Errorf("%s on API %d: error %v, or a signer other than %q", name, api, err, c.expected[i])
			}
		}
	}
}

func TestVerifyAcceptsNegativeSerialNumber(t *testing.T) {
	serial := big.NewInt(0x12345678)
	template := &x509.Certificate{SerialNumber: serial}
	signer := LoadTestKey().Signer
	raw := testutil.Must(x509.CreateCertificate(nil, template, template, signer.Public(), signer))
	raw[bytes.Index(raw, serial.Bytes())] |= 0x80
	certificate, err := x509.ParseCertificate(raw)
	if err != nil {
		t.Fatal(err)
	}
	for _, api := range []int{19, 35} {
		_, err := testutil.Must(Open(buildAPKForTarget(35, &Key{signer, certificate}))).Verify(api)
		if err != nil {
			t.Errorf("API %d: %v", api, err)
		}
	}
}
