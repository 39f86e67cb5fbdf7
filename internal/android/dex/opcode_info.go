package dex

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

type Opcode uint16

// OpInfo describes an opcode. It is zero for an unused one.
type OpInfo struct {
	Name   string
	Format Format
	Index  IndexKind
	Flow   Flow

	size uint8 // Format.Size()
}

//go:embed opcodes.txt
var opcodeTable string

var opcodes = parseOpcodeTable()

func parseOpcodeTable() (table [OpDebug + 1]OpInfo) {
	flows := []string{"continues", "branches", "switches", "throws", "returns", "invokes"} // in the order of Flow
	_, rows, _ := strings.Cut(opcodeTable, "\n")                                           // after the heading
	for line := range strings.Lines(rows) {
		row := strings.Fields(line)
		op, _ := strconv.ParseUint(row[0], 0, 16)
		index := slices.Index(indexKindNames, strings.ReplaceAll(row[3], "-", " "))
		table[op] = OpInfo{Name: row[1], Format: Format(slices.Index(formatNames, row[2])), Index: IndexKind(index)}
		table[op].size = uint8(table[op].Format.Size())
		for _, flow := range row[4:] {
			table[op].Flow |= 1 << slices.Index(flows, flow)
		}
	}
	return table
}

func (op Opcode) Info() *OpInfo {
	if int(op) >= len(opcodes) {
		return &OpInfo{}
	}
	return &opcodes[op]
}

func (op Opcode) String() string {
	if name := op.Info().Name; name != "" {
		return name
	}
	return fmt.Sprintf("unused-%02x", uint16(op))
}

// Flow is the set of possible control transfers after an instruction.
type Flow uint8

const (
	Continues Flow = 1 << iota
	Branches
	Switches
	Throws
	Returns
	Invokes
)

// IndexKind names the table that an instruction's index points into.
type IndexKind uint8

const (
	IndexNone IndexKind = iota
	IndexString
	IndexType
	IndexProto
	IndexField
	IndexMethod
	IndexCallSite
	IndexMethodHandle
	indexKinds
)

var indexKindNames = []string{"none", "string", "type", "proto", "field", "method", "call site", "method handle"}

func (k IndexKind) String() string { return indexKindNames[k] }

// Format is an instruction format of the specification.
type Format uint8

const (
	FormatUnused Format = iota
	Format10x
	Format12x
	Format11n
	Format11x
	Format10t
	Format20t
	Format22x
	Format21t
	Format21s
	Format21h
	Format21c
	Format23x
	Format22b
	Format22t
	Format22s
	Format22c
	Format30t
	Format32x
	Format31i
	Format31t
	Format31c
	Format35c
	Format3rc
	Format45cc
	Format4rcc
	Format51l
	FormatPayload
	FormatPseudo
)

var formatNames = strings.Fields("unused 10x 12x 11n 11x 10t 20t 22x 21t 21s 21h 21c 23x 22b 22t 22s 22c " +
	"30t 32x 31i 31t 31c 35c 3rc 45cc 4rcc 51l payload pseudo")

// Size returns the format's length in code units, which is the first digit of its name, or 0 if it has no fixed length.
func (f Format) Size() int {
	if f == FormatUnused || f > Format51l {
		return 0
	}
	return int(formatNames[f][0] - '0')
}

func (f Format) isRange() bool { return f == Format3rc || f == Format4rcc }

func (i *OpInfo) hasTarget() bool { return i.Flow&Branches != 0 || i.Format == Format31t }

// HasProto reports whether the instruction has a proto index in its fourth code unit.
func (i *OpInfo) HasProto() bool { return i.Format == Format45cc || i.Format == Format4rcc }
