package generate

import (
	"fmt"
	"strconv"
	"strings"
)

const (
	public  = "public"
	private = "private"
)

func joinWords(list ...string) string {
	return strings.Join(strings.Fields(strings.Join(list, " ")), " ")
}

func includeIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func (a *app) formatClass(pkg string, c *class) string {
	var text strings.Builder
	keyword, implements := [...]string{"class", "abstract class", "interface", "enum"}[c.kind], "implements "
	if c.kind == iface {
		implements = "extends "
	}
	fmt.Fprintf(&text, "package %s;\n%s {\n", pkg, joinWords(public, includeIf(c.final, "final"), keyword, c.name,
		includeIf(c.super != "", "extends "+c.super),
		includeIf(len(c.interfaces) > 0, implements+strings.Join(c.interfaces, ", "))))
	if c.kind == enum {
		fmt.Fprintf(&text, "  %s;\n", strings.Join(c.constants, ", "))
	}
	for _, f := range c.fields {
		fmt.Fprintf(&text, "  %s = %s;\n", joinWords(f.access, includeIf(f.static, "static"), f.modifier, f.typ, f.name),
			formatLiteral(f.typ, f.value))
	}
	for _, m := range c.methods {
		fmt.Fprintf(&text, "  %s(%s)%s\n", joinWords(m.access, includeIf(m.static, "static"), m.modifier, m.typ, m.name),
			includeIf(m.hasParameter, "int x"), a.formatBody(c, m))
	}
	text.WriteString(c.extra + "}\n")
	return text.String()
}

func (a *app) formatBody(c *class, m *method) string {
	if m.modifier == "abstract" {
		return ";"
	}
	if m.body != nil {
		if statements := m.body(a, c, m); statements != "" {
			return " { " + statements + " }"
		}
	}
	return " { return " + m.formatConstant() + "; }"
}

func (m *method) formatConstant() string { return formatLiteral(m.typ, m.value) }

// formatOpaqueInt returns an int expression that a compiler cannot fold.
func (m *method) formatOpaqueInt() string {
	if m.hasParameter {
		return "x"
	}
	return "Env.x"
}

// Every number in a program is a distinct multiple of unit, and programs only add. So a wrong member
// shows in a line, and a number that is no such multiple came from outside the program.
const (
	unit = 7
	// argument is the value of Env.x, which callers pass so that no compiler knows it.
	argument = 100_000 * unit
	// maxValue is above every sum and below the addresses of the heap.
	maxValue = 1 << 23
)

var fieldTypes = loadTemplates("field_types")

func formatLiteral(typ string, value int) string {
	switch typ {
	case "boolean":
		return "true"
	case "byte":
		return fmt.Sprintf("(byte) %d", unit*(1+value%17))
	case "char", "short":
		return fmt.Sprintf("(%s) %d", typ, unit*(1+value%4000))
	case "long":
		return fmt.Sprintf("%dL", int64(value+unit)<<32|int64(value))
	case "float":
		return fmt.Sprintf("%d.5f", value)
	case "double":
		return fmt.Sprintf("%d.5", value)
	case "String", "Object":
		return fmt.Sprintf(`"s%d"`, value)
	case "int[]":
		return fmt.Sprintf("new int[] {%d}", value)
	}
	return strconv.Itoa(value)
}

// makePrintable converts expression to one whose string form shows its value, and returns the new type.
func makePrintable(typ, expression string) (shownType, shownExpression string) {
	switch typ {
	case "char":
		return "int", expression
	case "int[]":
		return "int", expression + "[0]"
	}
	return typ, expression
}

// IsDefinedOutput reports whether a generated program can print a line without undefined behavior.
// Zero, null and false are what memory past an object holds, so no program has them, nor a bad
// reference or index. Any other text may be a string of a dex file.
func IsDefinedOutput(line string) bool {
	_, value, returned := strings.Cut(line, " = ")
	if !returned {
		return !strings.HasSuffix(line, ".NullPointerException") && !strings.HasSuffix(line, "OutOfBoundsException")
	}
	isGenerated := func(n int64) bool { return n > 0 && n < maxValue && n%unit == 0 }
	if n, err := strconv.ParseInt(strings.TrimSuffix(value, ".5"), 10, 64); err == nil {
		return isGenerated(n) || isGenerated(n>>32) && isGenerated(n&(1<<32-1))
	}
	_, err := strconv.ParseFloat(value, 64)
	return err != nil && value != "" && value != "null" && value != "false" && !strings.ContainsAny(value, "?@")
}
