package artprofile

import (
	"fmt"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/textutil"
)

// EncodeText returns the profile as `profman --create-profile-from` reads it, with the methods marked hot.
func (p Profile) EncodeText() []byte {
	var b []byte
	for _, class := range p.Classes {
		b = fmt.Appendf(b, "%s\n", class)
	}
	for _, m := range p.Methods {
		b = fmt.Appendf(b, "H%v\n", m)
	}
	return b
}

// ParseText reads the text form of profman and of baseline-prof.txt. See ExpandRules for its wildcards.
// Methods that are only marked as startup or post-startup
// are omitted, and so are inline caches.
func ParseText(text []byte) (p Profile, err error) {
	for i, line := range strings.Split(string(textutil.Decode(text)), "\n") {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		item := strings.TrimLeft(line, "HSP")
		flags := line[:len(line)-len(item)]
		class, member, isMethod := strings.Cut(item, "->")
		member, _, _ = strings.Cut(member, "+")
		paren := strings.IndexByte(member, '(')
		switch {
		case !strings.HasPrefix(class, "[") && (!strings.HasPrefix(class, "L") || !strings.HasSuffix(class, ";") &&
			!strings.HasSuffix(class, "**")),
			isMethod && (paren < 1 || !hasReturnType(member[paren:])):
			return Profile{}, fmt.Errorf("profile line %d: %q is neither a class nor a method", i+1,
				textutil.TruncateText(line))
		case !isMethod:
			p.Classes = append(p.Classes, class)
		case flags == "" || strings.Contains(flags, "H"):
			p.Methods = append(p.Methods, dex.MethodRef{Class: class, Name: member[:paren], Proto: dex.Proto(member[paren:])})
		}
	}
	return p, nil
}

func hasReturnType(proto string) bool {
	_, returnType, _ := strings.Cut(proto, ")")
	return returnType != ""
}
