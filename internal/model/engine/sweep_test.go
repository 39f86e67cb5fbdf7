package engine

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/probelog"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/guest/framework"
	headlessengine "github.com/patchproof/patchproof/internal/headless/engine"
	"github.com/patchproof/patchproof/internal/headless/systemtree"
	"github.com/patchproof/patchproof/internal/model/classlib"
	"github.com/patchproof/patchproof/internal/model/vm"
	"github.com/patchproof/patchproof/internal/testutil"
)

// The sweep calls every public method of sweptClasses with generated arguments, and compares the model's results with
// those that a real VM gave. The model may also decline a call, as one that needs a missing API.
const (
	callsPerMethod   = 10
	declinedCall     = "declined"
	maxDeclinedShare = 0.03
	// realPrefix renames the classes of a tree's own framework, which the stub would otherwise hide.
	realPrefix = "real."
)

var sweptClasses = map[string]string{
	"java.lang": "String StringBuilder StringBuffer Character Boolean Byte Short Integer Long Float Double Math",
	"java.math": "BigInteger BigDecimal RoundingMode",
	"java.util": `ArrayList LinkedList Vector Stack ArrayDeque PriorityQueue HashMap LinkedHashMap Hashtable TreeMap
		EnumMap HashSet LinkedHashSet TreeSet EnumSet Arrays Collections Objects BitSet Random UUID StringTokenizer Date
		GregorianCalendar TimeZone`,
	"java.util.concurrent": `ConcurrentHashMap ConcurrentLinkedQueue CopyOnWriteArrayList CopyOnWriteArraySet
		LinkedBlockingQueue ArrayBlockingQueue PriorityBlockingQueue TimeUnit`,
	"java.util.concurrent.atomic": "AtomicBoolean AtomicInteger AtomicLong AtomicReference",
	"java.util.regex":             "Pattern Matcher",
	"java.util.zip":               "CRC32 Adler32",
	"java.io": `ByteArrayInputStream ByteArrayOutputStream DataInputStream BufferedInputStream StringReader
		StringWriter BufferedReader`,
	"java.nio":  "ByteBuffer",
	"java.net":  "URLEncoder URLDecoder",
	"java.text": "SimpleDateFormat DecimalFormat",
	"org.json":  "JSONObject JSONArray JSONTokener",
}

// sweptFrameworkClasses are compared with the framework.jar of Android 4.4, the one tree that has it as dex.
var sweptFrameworkClasses = map[string]string{
	"android.util": `ArrayMap Base64 LongSparseArray LruCache Pair SparseArray SparseBooleanArray SparseIntArray
		SparseLongArray`,
	"android.net": "Uri Uri$Builder",
}

var unsweptMethod = regexp.MustCompile(strings.Join([]string{
	`Queue (take|put|.*TimeUnit)| sleep`, // these block
	` (random|randomUUID|getInstance)\b|shuffle java.util.List$|(Random|Date|Calendar) <init>( java.util.TimeZone)?$`,
	`(TimeUnit|RoundingMode|EnumMap|EnumSet|JSONArray) hashCode|Pair toString`, // identity hash codes
	`allocateDirect`,                  // the padding of its array depends on the address
	`Parcel`,                          // it has native code
	`ArrayMap entrySet`,               // on a device, each entry is the iterator itself
	`Date toString`,                   // a tree has no names of time zones
	`ConcurrentLinkedQueue toArray .`, // a device overwrites an array that is too small
}, "|"))

// unavailableCall matches a method and a recorded call that needed ICU data or a security provider that the tree lacks.
var unavailableCall = regexp.MustCompile(
	`\nunavailable$|String to(Lower|Upper)Case.*\n.* returns null$|UUID .*\n.* throws InternalError$`)

// listSweptMethods returns the lines of Sweep's list for the public methods that classNames declare or inherit.
func listSweptMethods(classNames map[string]string) []string {
	classes := testutil.Must(dex.Read(testutil.Must(classlib.New(apilevel.KitKat, framework.Dex)).Dex...))
	lines := map[string]bool{}
	for packageName, simpleNames := range classNames {
		for simpleName := range strings.FieldsSeq(simpleNames) {
			name := packageName + "." + simpleName
			swept := classes.FindClass(dex.ToDescriptor(name))
			for class := swept; class.Super != ""; class = classes.FindClass(class.Super) {
				for _, method := range class.Methods {
					line := name + " " + method.Name
					for _, param := range method.Proto.ListParams() {
						line += " " + formatSweptType(param)
					}
					if method.Access.HasAny(dex.AccPublic) && !method.Access.HasAny(dex.AccSynthetic) &&
						(class == swept || method.Name != "<init>" && class.Name != "Ljava/lang/Enum;") &&
						!unsweptMethod.MatchString(line) {
						lines[line] = true
					}
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(lines))
}

func formatSweptType(descriptor string) string {
	if len(descriptor) == 1 {
		return descriptor
	}
	return vm.ToJavaName(descriptor)
}

// runSweep returns callsPerMethod lines for each of methods. vmOptions precede the main class.
func runSweep(t *testing.T, e engine.Engine, methods []string, vmOptions ...string) (calls []string) {
	const listPath = "/data/data/one/methods.txt"
	for len(calls) < callsPerMethod*len(methods) {
		remaining := strings.Join(methods[len(calls)/callsPerMethod:], "\n")
		testutil.Check(t, e.Files().WriteFile(listPath, []byte(remaining), 0o644))
		p := startProgram(t, e, "", append(slices.Clip(vmOptions),
			"Sweep", listPath, strconv.Itoa(callsPerMethod), strconv.Itoa(len(calls)%callsPerMethod))...)
		status := p.waitForExit()
		for line := range strings.Lines(p.out.String()) {
			calls = append(calls, strings.TrimSuffix(line, "\n"))
		}
		if strings.Contains(p.log.String(), probelog.MissingAPITag) {
			calls = append(calls, declinedCall)
		} else if status != 0 {
			t.Fatalf("Sweep exited with status %d in %s:\n%s", status, methods[len(calls)/callsPerMethod], &p.log)
		}
	}
	return calls
}

func getSweepPath(api int) string { return fmt.Sprintf("testdata/sweep/api%d.txt.gz", api) }

// readSweep returns the recorded calls by method. In the file, each method's line precedes those of its calls.
func readSweep(t *testing.T, path string) map[string][]string {
	reader := testutil.Must(gzip.NewReader(bytes.NewReader(testutil.Must(os.ReadFile(path)))))
	text, err := io.ReadAll(reader)
	testutil.Check(t, err)
	recorded := map[string][]string{}
	for lines := range slices.Chunk(strings.Split(string(text), "\n"), 1+callsPerMethod) {
		recorded[lines[0]] = lines[1:]
	}
	return recorded
}

// installRealFramework writes the swept classes of frameworkDirectory, renamed with realPrefix, to a jar. It returns
// the jar's path.
func installRealFramework(t *testing.T, e engine.Engine) string {
	isNeeded := regexp.MustCompile(`^Landroid/(net/Uri\b|util/(\w*Sparse\w*|ArrayMap|Base64|` +
		`LruCache|Pair|MapCollections|` +
		`ContainerHelpers)\b)|/internal/util/ArrayUtils;`).MatchString
	var classes dex.Classes
	for _, name := range []string{"framework.jar", "framework2.jar"} {
		archive := testutil.Must(apk.Open(testutil.Must(os.ReadFile(filepath.Join(*frameworkDirectory, name)))))
		file := testutil.Must(dex.Parse(testutil.Must(archive.ReadDexFiles())[0].Data))
		classes = append(classes, testutil.Must(file.LoadClassesFunc(isNeeded))...)
	}
	for _, class := range classes {
		class.Rewrite(dex.Rewriter{Type: func(descriptor string) string {
			if isNeeded(descriptor) {
				return dex.ToDescriptor(realPrefix + dex.ToJavaName(descriptor))
			}
			return descriptor
		}})
	}
	const path = "/data/app/real.jar"
	jar := testutil.Must(apk.PackJar(apk.NewDexEntries(testutil.Must(dex.Write(classes))), nil))
	testutil.Check(t, e.Files().WriteFile(path, jar, 0o644))
	return path
}

var frameworkDirectory = flag.String("framework", "", "with -record, the /system/framework of Android 4.4")

func TestRecordSweep(t *testing.T) {
	levels, _ := systemtree.ListLevels() // a home without trees has no levels
	if !*record || len(levels) == 0 {
		t.Skip("pass -record, with system trees in PATCHPROOF_HOME")
	}
	for _, api := range levels {
		t.Run(fmt.Sprint(api), func(t *testing.T) {
			e := testutil.Must(headlessengine.Open(t.Context(), api))
			installPrograms(t, e)
			methods := listSweptMethods(sweptClasses)
			calls := runSweep(t, e, methods)
			if api == apilevel.KitKat {
				own := listSweptMethods(sweptFrameworkClasses)
				renamed := strings.Split(strings.ReplaceAll(strings.Join(own, "\n"), "android.", realPrefix+"android."), "\n")
				classPath := "-Djava.class.path=" + programsJar + ":" + installRealFramework(t, e)
				methods, calls = append(methods, own...), append(calls, runSweep(t, e, renamed, classPath)...)
			}
			var lines []string
			for i, method := range methods {
				lines = append(append(lines, method), calls[i*callsPerMethod:][:callsPerMethod]...)
			}
			var compressed bytes.Buffer
			writer := testutil.Must(gzip.NewWriterLevel(&compressed, gzip.BestCompression))
			testutil.Must(io.WriteString(writer, strings.Join(lines, "\n")))
			testutil.Check(t, writer.Close())
			testutil.Check(t, os.WriteFile(getSweepPath(api), compressed.Bytes(), 0o644))
		})
	}
}

func TestSweepMatchesRealVMs(t *testing.T) {
	for _, api := range apilevel.Recorded() {
		if _, err := os.Stat(getSweepPath(api)); err != nil && api != apilevel.KitKat {
			continue
		}
		t.Run(fmt.Sprint(api), func(t *testing.T) {
			t.Parallel()
			recorded, methods := readSweep(t, getSweepPath(api)), listSweptMethods(sweptClasses)
			if api == apilevel.KitKat {
				methods = append(methods, listSweptMethods(sweptFrameworkClasses)...)
			}
			m := testutil.Must(New(api))
			installPrograms(t, m)
			calls, declinedCount := runSweep(t, m, methods), 0
			for i, actual := range calls {
				method := methods[i/callsPerMethod]
				switch expected := recorded[method]; {
				case expected == nil:
					t.Fatalf("%s is not recorded: run TestRecordSweep", method)
				case unavailableCall.MatchString(method + "\n" + expected[i%callsPerMethod]):
				case actual == declinedCall:
					declinedCount++
				case actual != expected[i%callsPerMethod]:
					t.Errorf("%s:\nexpected %s\nactual   %s", method, expected[i%callsPerMethod], actual)
				}
			}
			t.Logf("%d methods, %d calls, %d declined", len(methods), len(calls), declinedCount)
			if float64(declinedCount) > maxDeclinedShare*float64(len(calls)) {
				t.Errorf("the model declined %d of %d calls", declinedCount, len(calls))
			}
		})
	}
}
