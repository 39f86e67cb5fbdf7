package engine

import (
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/headless/systemtree"
)

// buildCommandLine adds to args the flags that a device derives from its system properties. They
// come first, so that the flags in args override them.
func buildCommandLine(t systemtree.Info, args []string) []string {
	var flags []string
	switch args[0] {
	case "dalvikvm":
		flags = buildVMFlags(t.API)
	case "dex2oat":
		flags = buildCompilerFlags(t, args)
	}
	return slices.Concat([]string{"/system/bin/" + args[0]}, flags, args[1:])
}

// buildVMFlags disables the JIT: its behavior depends on timing, and a verdict must not.
func buildVMFlags(api int) []string {
	switch {
	case api < apilevel.ART:
		return []string{"-Xint:fast"}
	case api < apilevel.Marshmallow:
		return nil
	case api == apilevel.Marshmallow:
		return []string{"-Xusejit:false"}
	case api < apilevel.Q:
		return []string{"-Xusejit:false", "-Xnorelocate"}
	}
	return []string{"-Xusejit:false", "-Xnorelocate", "-Xuse-stderr-logger", "-Ximage:" + bootImageLocation}
}

func buildCompilerFlags(t systemtree.Info, args []string) (flags []string) {
	if t.API >= apilevel.Nougat {
		flags = []string{"--runtime-arg", "-Xnorelocate"}
	}
	hasFlag := func(prefix string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, prefix) })
	}
	if t.HasAPEXLayout() {
		flags = append(flags, "--runtime-arg", "-Xuse-stderr-logger", "--no-generate-mini-debug-info")
		if !hasFlag("--image=") {
			flags = append(flags, "--boot-image="+bootImageLocation)
		}
	}
	if hasFlag("--instruction-set") {
		return flags
	}
	flags = append(flags, "--instruction-set="+t.ISA())
	switch {
	case t.ISA() != "arm":
		return flags
	case t.API < apilevel.Nougat:
		return append(flags, "--instruction-set-features=div")
	default:
		return append(flags, "--instruction-set-variant=cortex-a7", "--instruction-set-features=default")
	}
}
