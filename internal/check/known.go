package check

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/yamlfile"
)

// knownRule accepts the findings that match all of its non-empty fields. In a pattern, * matches any text.
type knownRule struct {
	Kind   string         `yaml:"kind"` // a kind or a hazard
	Class  string         `yaml:"class"`
	Member string         `yaml:"member"`
	Caller string         `yaml:"caller"`
	API    apilevel.Range `yaml:"api"`
	Reason string         `yaml:"reason"`

	kinds                 map[Kind]bool
	class, member, caller *regexp.Regexp
}

const knownFileVersion = 1

// readKnownRules reads the file at path. An empty path gives no rules.
func readKnownRules(path string) ([]knownRule, error) {
	if path == "" {
		return nil, nil
	}
	const maxSize = 1 << 20 // above the limit of yamlfile, which has the better message
	content, err := patchfile.ReadBoundedFile(path, maxSize)
	if err != nil {
		return nil, err
	}
	return parseKnownRules(path, content)
}

// parseKnownRules parses content, the text of the file name.
func parseKnownRules(name string, content []byte) ([]knownRule, error) {
	var file struct {
		Version int         `yaml:"version"`
		Known   []knownRule `yaml:"known"`
	}
	if err := yamlfile.Decode(name, content, &file); err != nil {
		return nil, err
	}
	if file.Version > knownFileVersion {
		return nil, fmt.Errorf("%s: the version is %d, expected %d", name, file.Version, knownFileVersion)
	}
	for i := range file.Known {
		if err := file.Known[i].compile(); err != nil {
			return nil, yamlfile.AddPosition(name, content, yamlfile.WrapAtPath(fmt.Sprint("known.", i), err))
		}
	}
	return file.Known, nil
}

func (r *knownRule) compile() error {
	r.Kind, r.Reason = strings.ToLower(strings.TrimSpace(r.Kind)), strings.TrimSpace(r.Reason)
	kind, kindErr := compilePattern(r.Kind, "")
	var classErr, memberErr, callerErr error
	const anyParams = `(\(.*)?` // a method's parameters are optional
	r.class, classErr = compilePattern(r.Class, "")
	r.member, memberErr = compilePattern(r.Member, anyParams)
	r.caller, callerErr = compilePattern(r.Caller, anyParams)
	if err := cmp.Or(kindErr, classErr, memberErr, callerErr); err != nil {
		return err
	}
	r.kinds = newSet(filterSlice(allKinds, func(k Kind) bool {
		return kind.MatchString(k.name) || kind.MatchString(k.hazard)
	}))
	switch {
	case r.Kind == "":
		return errors.New(`the rule needs a kind; "*" is every kind`)
	case r.Reason == "":
		return errors.New("the rule needs a reason")
	case len(r.kinds) == 0:
		return fmt.Errorf("%q is neither a kind nor a hazard; the kinds are %s", r.Kind,
			strings.Join(mapSlice(allKinds, func(k Kind) string { return k.name }), ", "))
	}
	return nil
}

// compilePattern returns an expression for the texts that match pattern, followed by the expression suffix. An empty
// pattern matches every text.
func compilePattern(pattern, suffix string) (*regexp.Regexp, error) {
	pattern = strings.ReplaceAll(cmp.Or(strings.TrimSpace(pattern), "*"), ", ", ",")
	return regexp.Compile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + suffix + "$")
}

func (r *knownRule) matchesFinding(f Finding) bool {
	return r.kinds[f.Kind] && slices.ContainsFunc(f.APIs, r.API.Contains) && r.class.MatchString(f.Class) &&
		r.member.MatchString(f.Member) && r.caller.MatchString(f.Caller)
}

// acceptKnownFindings moves the findings that rules accept to r.Known. A finding remains for the levels that no rule
// covers. A rule that accepts nothing gets a note.
func (r *Report) acceptKnownFindings(rules []knownRule) {
	if len(rules) == 0 {
		return
	}
	isUsed := make([]bool, len(rules))
	remaining := []Finding{}
	for _, f := range r.Findings {
		for i := range rules {
			if rule := &rules[i]; rule.matchesFinding(f) {
				known := f
				known.APIs, known.Reason = filterSlice(f.APIs, rule.API.Contains), rule.Reason
				f.APIs = slices.DeleteFunc(slices.Clone(f.APIs), rule.API.Contains)
				r.Known, isUsed[i] = append(r.Known, known), true
			}
		}
		if len(f.APIs) > 0 {
			remaining = append(remaining, f)
		}
	}
	r.Findings = remaining
	slices.SortStableFunc(r.Findings, compareFindings)
	for i, rule := range rules {
		if !isUsed[i] && slices.ContainsFunc(r.APIs, rule.API.Contains) {
			r.Notes = append(r.Notes, fmt.Sprintf("Rule %d of --known (%s: %s) matches no finding.", i+1, rule.Kind,
				rule.Reason))
		}
	}
}
