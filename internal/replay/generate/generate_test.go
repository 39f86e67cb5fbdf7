package generate

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/replay"
	"github.com/patchproof/patchproof/runner/catalog"
)

var levels = []int{19, 23, 28, 35}

func TestProgramIsDeterministic(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(300) {
		levels := levels[seed%uint64(len(levels)):]
		a, err := newProgram(seed, levels)
		if err != nil {
			t.Fatal(err)
		}
		if b, _ := newProgram(seed, levels); !maps.Equal(a.files, b.files) {
			t.Fatalf("seed %d gave two programs", seed)
		}
		for _, sentence := range a.changes {
			_, description, _ := strings.Cut(sentence, " ")
			seen[description] = true
		}
	}
	for _, c := range mutations {
		if !seen[c.description+"."] {
			t.Errorf("no program has a class that %s", c.description)
		}
	}
}

func TestIsDefinedOutput(t *testing.T) {
	for _, value := range []string{"1001", "1001.5", "4329327035369", "s1001", "true", "<init>"} {
		if !IsDefinedOutput("call=A.a = " + value) {
			t.Errorf("%s is not explained", value)
		}
	}
	for _, value := range []string{"0", "1000", "-7", "1879881416", "4329327034368", "1.4E-42", "", "null", "false",
		"35???", "app.C0@1f"} {
		if IsDefinedOutput("call=A.a = " + value) {
			t.Errorf("%s is explained", value)
		}
	}
	if IsDefinedOutput("call=A.a ! java.lang.NullPointerException") ||
		!IsDefinedOutput("call=A.a ! java.lang.NoSuchFieldError") {
		t.Error("only errors of linking are explained")
	}
}

// Without a patch a program must print only values that it explains, or they would never be compared.
func TestUnpatchedProgramsPrintDefinedOutput(t *testing.T) {
	if os.Getenv("ANDROID_JAR") == "" {
		t.Skip("set ANDROID_JAR, and put javac and dx or d8 on PATH")
	}
	dir := t.TempDir()
	if err := WritePrograms(t.Context(), dir, []uint64{1, 2, 3, 4, 5, 6}, levels); err != nil {
		t.Fatal(err)
	}
	programs, err := replay.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	runs := replay.ListRuns(programs)
	for _, run := range runs {
		run.Steps = slices.DeleteFunc(run.Steps, func(step replay.Step) bool {
			return !strings.HasPrefix(string(step), "call=") && step != "append="+secondJar
		})
	}
	targets, err := catalog.ParseTargets([]string{"builtin"})
	if err != nil {
		t.Fatal(err)
	}
	results, err := replay.Replayer{Targets: targets}.Replay(t.Context(), runs)
	if err != nil || len(results) != len(runs) {
		t.Fatal(len(results), err)
	}
	for _, result := range results {
		if result.Err != nil || result.Died {
			t.Errorf("%s: died %t, %v", result.Run, result.Died, result.Err)
		}
		for _, line := range result.Lines {
			isThrown := strings.HasSuffix(line, ".IllegalStateException") || strings.HasSuffix(line, ".ArithmeticException")
			if !strings.Contains(line, " = ") && !isThrown || !IsDefinedOutput(line) {
				t.Errorf("%s: %s", result.Run, line)
			}
		}
	}
}
