// Package shim holds the libraries that are preloaded into a tree's programs. They replace
// ashmem, the log and debuggerd, and work around qemu.
package shim

import (
	"debug/elf"
	_ "embed"

	"github.com/patchproof/patchproof/devices/apilevel"
)

//go:generate sh build.sh

var (
	//go:embed lib/x86.so
	x86 []byte
	//go:embed lib/arm.so
	arm []byte
	//go:embed lib/arm-art.so
	armART []byte
)

// SelectLibraries returns the shims for a release on a machine.
func SelectLibraries(machine elf.Machine, api int) [][]byte {
	switch {
	case machine == elf.EM_386:
		return [][]byte{x86}
	case api >= apilevel.ART:
		return [][]byte{arm, armART}
	default:
		return [][]byte{arm}
	}
}
