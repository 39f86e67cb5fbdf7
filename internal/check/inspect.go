package check

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"

	"golang.org/x/sync/errgroup"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/android/proguard"
	"github.com/patchproof/patchproof/internal/model/link"
	"github.com/patchproof/patchproof/internal/textutil"
)

// Inspection describes an app or a patch as one API level would install it.
type Inspection struct {
	Version    int     `json:"version"`
	File       string  `json:"file"`
	API        int     `json:"api"`
	App        *App    `json:"app,omitempty"`
	Debuggable bool    `json:"debuggable"`
	Signer     *Signer `json:"signer"`
	// SignerError is the reason that a signed file has no Signer.
	SignerError string      `json:"signer_error,omitempty"`
	ABIs        []string    `json:"abis,omitempty"`
	Dex         []DexInfo   `json:"dex"`
	Classes     []ClassInfo `json:"classes"`
	Notes       []string    `json:"notes,omitempty"`
}

// App contains the values of an APK's manifest.
type App struct {
	Package     string `json:"package"`
	VersionCode int    `json:"version_code"`
	VersionName string `json:"version_name"`
	MinSDK      int    `json:"min_sdk"`
	TargetSDK   int    `json:"target_sdk"`
	Application string `json:"application,omitempty"`
}

// Signer is the certificate of a valid signature.
type Signer struct {
	Subject string `json:"subject"`
	SHA256  string `json:"sha256"`
}

func (s *Signer) String() string { return fmt.Sprintf("%q (SHA-256 %s)", s.Subject, s.SHA256) }

// DexInfo describes a dex file.
type DexInfo struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	Size    int    `json:"size"`
	Classes int    `json:"classes"`
}

// ClassInfo describes a class definition.
type ClassInfo struct {
	Name     string `json:"name"`
	Original string `json:"original,omitempty"` // its name in the source, if a mapping knows one
	Dex      string `json:"dex"`
	// Verified is true if the class passes verification at install. Only Dalvik then marks it Preverified.
	Verified    bool `json:"verified"`
	Preverified bool `json:"preverified"`
}

// verifySigner returns the signer of f that a loader gets from PackageManager.GET_SIGNATURES. After a key rotation
// that is still the first key, which v3 does not sign with.
func verifySigner(f *patchfile.File) (*Signer, error) {
	if f.Archive == nil {
		return nil, apk.ErrUnsigned
	}
	certificate, err := f.Archive.Verify(apilevel.OreoMR1) // the last level that ignores v3
	if errors.Is(err, apk.ErrUnsigned) {
		certificate, err = f.Archive.Verify(apilevel.Q) // accepts v3, and does not require v2
	}
	if err != nil {
		return nil, err
	}
	return &Signer{certificate.Subject.String(), fmt.Sprintf("%x", sha256.Sum256(certificate.Raw))}, nil
}

// Inspect describes f as api would install it. mapping may be nil.
func Inspect(f *patchfile.File, api int, mapping *proguard.Mapping) (*Inspection, error) {
	s, rules := newDexInput(f), getRules(api)
	err := cmp.Or(validateLevels(api), s.buildIndexes())
	if err != nil {
		return nil, err
	}
	in := &Inspection{Version: 1, File: f.Path, API: api, ABIs: listABIs(f.ListNativeLibraries()), Classes: []ClassInfo{}}
	in.Notes = listABINotes(f)
	if m := f.Manifest; m != nil {
		in.App = &App{m.Package, m.VersionCode, m.VersionName, m.MinSDK, m.TargetSDK, m.Application}
		in.Debuggable = m.Debuggable
	}
	in.Signer, err = verifySigner(f)
	if err != nil && !errors.Is(err, apk.ErrUnsigned) {
		in.SignerError = err.Error()
	}
	linker, classes := newLinker(rules, s), make([][]ClassInfo, len(f.Dex))
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxParallel))
	for i, d := range f.Dex {
		in.Dex = append(in.Dex, DexInfo{d.Name, d.Version, len(d.Bytes()), d.NumClasses()})
		group.Go(func() error {
			files := s.linked
			if rules.Dalvik { // dexopt compiles each file alone; a new Dex lets the decoded classes be freed
				files = []*link.Dex{link.NewDex(d.File, d.Checksum(), d.Stored)}
			}
			compilation, err := linker.Compile(files, rules.ListCompileStates(link.AppFlags{})[0])
			for j := 0; err == nil && j < d.NumClasses(); j++ {
				def := files[min(i, len(files)-1)].GetDef(j)
				class := ClassInfo{Name: def.Name, Dex: d.Name, Verified: compilation.GetStatus(def) == link.Verified}
				class.Preverified = class.Verified && rules.Dalvik
				if mapping.HasClass(def.Name) {
					class.Original = mapping.DeobfuscateClass(def.Name)
				}
				classes[i] = append(classes[i], class)
			}
			return err
		})
	}
	err = group.Wait()
	in.Classes = append(in.Classes, slices.Concat(classes...)...)
	return in, err
}

// Print writes the inspection to w as text, with a line for each class if classes is true.
func (in *Inspection) Print(w io.Writer, classes bool) error {
	out := bufio.NewWriter(w)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	printRow := func(name, format string, args ...any) {
		fmt.Fprintf(table, "%s\t%s\n", textutil.StripControlCharacters(name),
			textutil.StripControlCharacters(fmt.Sprintf(format, args...)))
	}
	printRow("file", "%s", in.File)
	if app := in.App; app != nil {
		printRow("package", "%s %s (%d)", app.Package, app.VersionName, app.VersionCode)
		printRow("SDK", "min %d, target %d", app.MinSDK, app.TargetSDK)
		printRow("debuggable", "%t", in.Debuggable)
	}
	switch {
	case in.Signer != nil:
		printRow("signer", "%s", in.Signer)
	case in.SignerError != "":
		printRow("signer", "unknown: %s", in.SignerError)
	default:
		printRow("signer", "none")
	}
	if len(in.ABIs) > 0 {
		printRow("ABIs", "%s", strings.Join(in.ABIs, ", "))
	}
	verifiedLabel, verified := "verified", map[string]int{}
	if in.API < apilevel.ART {
		verifiedLabel = "pre-verified"
	}
	for _, class := range in.Classes {
		if class.Verified {
			verified[class.Dex]++
		}
	}
	for _, d := range in.Dex {
		printRow(d.Name, "version 0%d, %d bytes, %s, %d %s on API %d", d.Version, d.Size, formatClassCount(d.Classes),
			verified[d.Name], verifiedLabel, in.API)
	}
	for _, note := range in.Notes {
		printRow("note", "%s", note)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for i := 0; classes && i < len(in.Classes); i++ {
		class, state := in.Classes[i], "-"
		if class.Verified {
			state = verifiedLabel
		}
		fmt.Fprintln(out, textutil.StripControlCharacters(fmt.Sprintf("%-14s %-13s %s", class.Dex, state,
			cmp.Or(class.Original, link.FormatTypeName(class.Name)))))
	}
	return out.Flush()
}
