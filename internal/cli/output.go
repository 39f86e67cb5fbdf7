package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

func printJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printResult prints value as JSON if asJSON is set, and otherwise calls writeText.
func printResult(out io.Writer, asJSON bool, value any, writeText func(io.Writer) error) error {
	if asJSON {
		return printJSON(out, value)
	}
	return writeText(out)
}

func printRows(out io.Writer, asJSON bool, value any, rows [][]string) error {
	return printResult(out, asJSON, value, func(out io.Writer) error { return printTable(out, rows) })
}

func printTable(out io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}
