package artprofile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/proguard"
)

// The limits on the rules that have a wildcard. Each is matched against every class or method of an app.
const (
	maxPatterns    = 5000
	maxPatternSize = 1024
)

var wildcardReplacer = strings.NewReplacer(`\*\*`, ".*", `\*`, "[^/]*", `\?`, "[^/]")

// ruleSet matches names against rules, in which ? matches a character and * any text except a slash, and ** any text.
type ruleSet struct {
	exact    map[string]bool
	patterns map[string][]*regexp.Regexp // by the text before the first wildcard
	// prefixSizes are the distinct sizes of the keys of patterns.
	prefixSizes []int
}

func newRuleSet(rules []string) (*ruleSet, error) {
	s := &ruleSet{exact: map[string]bool{}, patterns: map[string][]*regexp.Regexp{}}
	patternCount := 0
	for _, rule := range rules {
		prefixSize := strings.IndexAny(rule, "*?")
		if prefixSize < 0 || s.exact[rule] {
			s.exact[rule] = true
			continue
		}
		patternCount++
		if patternCount > maxPatterns || len(rule) > maxPatternSize {
			return nil, fmt.Errorf("more than %d rules with wildcards, or one of more than %d bytes", maxPatterns,
				maxPatternSize)
		}
		pattern, err := regexp.Compile("^" + wildcardReplacer.Replace(regexp.QuoteMeta(rule[prefixSize:])) + "$")
		if err != nil {
			return nil, fmt.Errorf("the rule %q: %w", rule, err)
		}
		s.exact[rule], s.patterns[rule[:prefixSize]] = true, append(s.patterns[rule[:prefixSize]], pattern)
		if !slices.Contains(s.prefixSizes, prefixSize) {
			s.prefixSizes = append(s.prefixSizes, prefixSize)
		}
	}
	return s, nil
}

func (s *ruleSet) matchesName(name string) bool {
	return s.exact[name] || slices.ContainsFunc(s.prefixSizes, func(size int) bool {
		return size <= len(name) && slices.ContainsFunc(s.patterns[name[:size]], func(pattern *regexp.Regexp) bool {
			return pattern.MatchString(name[size:])
		})
	})
}

// ExpandRules returns the classes and methods of files that the entries of p match. An entry may have wildcards, and
// may have the name of the dex file or that of the source, which mapping gives. mapping may be nil.
func (p Profile) ExpandRules(files []Dex, mapping *proguard.Mapping) (expanded Profile, err error) {
	classRules, err := newRuleSet(p.Classes)
	if err != nil {
		return expanded, err
	}
	var rules []string
	for _, method := range p.Methods {
		rules = append(rules, method.String())
	}
	methodRules, err := newRuleSet(rules)
	if err != nil {
		return expanded, err
	}
	for _, file := range files {
		for i := range file.NumClasses() {
			class := file.Type(file.ClassDef(i).Type)
			if classRules.matchesName(class) || slices.ContainsFunc(listSourceClasses(class, mapping), classRules.matchesName) {
				expanded.Classes = append(expanded.Classes, class)
			}
		}
		for i := 0; len(rules) > 0 && i < file.CountIDs(dex.IndexMethod); i++ {
			method := file.Method(uint32(i))
			if _, isDefined := file.FindClass(method.Class); isDefined && (methodRules.matchesName(method.String()) ||
				mapping != nil && methodRules.matchesName(formatSourceMethod(method, mapping))) {
				expanded.Methods = append(expanded.Methods, method)
			}
		}
	}
	return expanded, nil
}

// listSourceClasses returns the descriptors of the source's class for class, and of those that R8 merged into it.
func listSourceClasses(class string, mapping *proguard.Mapping) []string {
	classes := []string{dex.ToDescriptor(mapping.DeobfuscateClass(class))}
	for _, member := range mapping.ListMembers(class) {
		if source := dex.ToDescriptor(member.Symbol.Class); source != classes[len(classes)-1] {
			classes = append(classes, source)
		}
	}
	return classes
}

// formatSourceMethod returns method as a rule in the source's names would write it.
func formatSourceMethod(method dex.MethodRef, mapping *proguard.Mapping) string {
	frame := mapping.DeobfuscateMember(method.Class, method.Name, string(method.Proto))
	return dex.MethodRef{Class: dex.ToDescriptor(frame.Class), Name: frame.Name,
		Proto: dex.Proto(frame.FormatDescriptor())}.String()
}
