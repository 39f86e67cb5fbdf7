package mutation

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/testutil"
)

// killsFile has a line for each kill: the mutant, the case and the reason, separated by tabs.
const killsFile = "testdata/kills.tsv"

// kill is a failed trial of a mutant.
type kill struct{ mutantID, caseID, reason string }

var (
	markerValue = regexp.MustCompile(`\b\d{9}\b`)
	packageName = regexp.MustCompile(`dev\.patchproof\.t[0-9a-f]{10}`)
)

// newKill removes from reason what differs between runs, and shortens it.
func newKill(mutantID, caseID, reason string) kill {
	const maxLength = 160
	reason = packageName.ReplaceAllString(markerValue.ReplaceAllString(reason, "MARK"), "PACKAGE")
	return kill{mutantID, caseID, fmt.Sprintf("%.*s", maxLength, strings.Join(strings.Fields(reason), " "))}
}

func readKills() (kills []kill) {
	for line := range strings.Lines(string(testutil.Must(os.ReadFile(killsFile)))) {
		fields := append(strings.Split(strings.TrimSpace(line), "\t"), "")
		kills = append(kills, kill{fields[0], fields[1], fields[2]})
	}
	return kills
}

func writeKills(kills []kill) error {
	var lines []string
	for _, k := range kills {
		lines = append(lines, fmt.Sprintf("%s\t%s\t%s\n", k.mutantID, k.caseID, k.reason))
	}
	slices.Sort(lines)
	return os.WriteFile(killsFile, []byte(strings.Join(lines, "")), 0o644)
}

func selectKills(kills []kill, mutantID string) []kill {
	return slices.DeleteFunc(slices.Clone(kills), func(k kill) bool { return k.mutantID != mutantID })
}

func listCaseIDs(kills []kill) (ids []string) {
	for _, k := range kills {
		ids = append(ids, k.caseID)
	}
	return ids
}
