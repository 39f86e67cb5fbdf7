package link

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// SkipCheck, as the context that an oat file was compiled for, turns the duplicate check off. A
// runtime passes it when it compiles a dex for a class loader.
const SkipCheck = "&"

// OpenDex is a dex file that a process has open.
type OpenDex struct {
	*Dex
	Location string
}

// LoaderPath is a class loader as the duplicate check sees it.
type LoaderPath struct {
	Class string // the loader's descriptor
	Dex   []OpenDex
}

// OpenContext describes the state in which a loader opens an up-to-date oat file.
type OpenContext struct {
	Context  string       // what the oat file was compiled for
	Dex      []OpenDex    // its dex files
	Chain    []LoaderPath // the loader and its parents; empty if there is no loader
	Compiled []OpenDex    // the dex files of the other oat files in the process
}

var contextNames = map[string]string{
	"Ldalvik/system/PathClassLoader;":         "PCL",
	"Ldalvik/system/DexClassLoader;":          "PCL",
	"Ldalvik/system/DelegateLastClassLoader;": "DLC",
	"Ldalvik/system/InMemoryDexClassLoader;":  "IMC",
}

// HasLoaderContext reports whether the runtime can describe chain as a class loader context, which it can if each
// loader is an instance of one of the platform's own classes.
func HasLoaderContext(chain []LoaderPath) bool {
	return len(chain) > 0 && !slices.ContainsFunc(chain, func(l LoaderPath) bool { return contextNames[l.Class] == "" })
}

// AcceptsOatFile follows OatFileManager::HasCollisions. It also returns the lines that the runtime logs.
func (r *Rules) AcceptsOatFile(o OpenContext) (accepted bool, log []string) {
	if r.Acceptance == AcceptAlways || o.Context == SkipCheck {
		return true, nil
	}
	isSupported := HasLoaderContext(o.Chain)
	var visible []OpenDex
	for _, loader := range o.Chain {
		visible = append(visible, loader.Dex...)
		isSupported = isSupported &&
			(r.Acceptance != AcceptByClassPath || loader.Class == "Ldalvik/system/PathClassLoader;")
	}
	fallback := "extracting from APK : "
	switch {
	case r.Acceptance == AcceptByClassPath:
		fallback = "interpreter mode for "
		if !isSupported {
			visible = o.Compiled
		}
	case !isSupported:
		return r.Acceptance == AcceptByContext, []string{"Skipping duplicate class check due to unsupported classloader"}
	default:
		found := FormatLoaderChain(o.Chain)
		if found == o.Context {
			return true, nil
		}
		log = append(log, fmt.Sprintf("ClassLoaderContext mismatch. (%s | %s)", o.Context, found))
		if len(o.Chain) == 1 && o.Context == "PCL[]" {
			log[0] = fmt.Sprintf("ClassLoaderContext classpath size mismatch for position 0. expected=0, found=%d (PCL[] | %s)",
				len(visible), found)
		}
		if r.Acceptance == AcceptMatchingOnly {
			return false, log
		}
	}
	if duplicate := findDuplicate(o.Dex, visible); duplicate != "" {
		return false, append(log, "Found duplicate classes, falling back to "+fallback+o.Dex[0].Location, duplicate)
	}
	return true, log
}

// FormatLoaderChain returns the class loader context of chain.
func FormatLoaderChain(chain []LoaderPath) string {
	var loaders []string
	for _, loader := range chain {
		var files []string
		for _, d := range loader.Dex {
			files = append(files, fmt.Sprintf("%s*%d", path.Clean(d.Location), d.Checksum))
		}
		loaders = append(loaders, contextNames[loader.Class]+"["+strings.Join(files, ":")+"]")
	}
	return strings.Join(loaders, ";")
}

func findDuplicate(opened, others []OpenDex) string {
	for _, d := range opened {
		for i := range d.File.NumClasses() {
			name := d.File.Type(d.File.ClassDef(i).Type)
			for _, other := range others {
				if _, ok := other.File.FindClass(name); ok {
					return fmt.Sprintf("Found duplicated class when checking oat files: '%s' in %s and %s",
						name, d.Location, other.Location)
				}
			}
		}
	}
	return ""
}
