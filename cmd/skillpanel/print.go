package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"github.com/skillpanel/skillpanel/model"
)

// warn writes a message to stderr, once.
func (a *app) warn(message string) {
	if a.warned == nil {
		a.warned = map[string]bool{}
	}
	if !a.warned[message] {
		a.warned[message] = true
		fmt.Fprintln(a.stderr, "skillpanel:", model.Printable(strings.TrimSpace(message)))
	}
}

// show prints data as JSON if that was asked for, and else as the lines that text gives.
func show[T any](a *app, data T, text func() []string) error {
	if a.json {
		return printJSON(a, data)
	}
	return a.print(text()...)
}

// print writes lines, none of which a terminal will take for a command.
func (a *app) print(lines ...string) error {
	out := bufio.NewWriterSize(a.stdout, 64<<10)
	for _, line := range lines {
		fmt.Fprintln(out, model.Printable(line))
	}
	return out.Flush()
}

// printJSON also escapes the control characters that JSON lets through.
func printJSON[T any](a *app, data T) error {
	encoded, err := json.Marshal(data)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(a.stdout, 64<<10)
	for i := bytes.IndexFunc(encoded, model.IsControl); i >= 0; i = bytes.IndexFunc(encoded, model.IsControl) {
		r, size := utf8.DecodeRune(encoded[i:])
		fmt.Fprintf(out, `%s\u%04x`, encoded[:i], r)
		encoded = encoded[i+size:]
	}
	_, _ = out.Write(append(encoded, '\n')) // Flush reports it
	return out.Flush()
}

// table lines columns up by their width on screen. On a terminal, a row is cut to fit.
func (a *app) table(rows [][]string) []string {
	const widestColumn = 60
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i := range row {
			if row[i] = model.Printable(row[i]); i < len(row)-1 {
				widths[i] = max(widths[i], min(ansi.StringWidth(row[i]), widestColumn))
			}
		}
	}
	screen, _, _ := term.GetSize(a.stdout.Fd()) // 0 if it is not a terminal
	lines := make([]string, len(rows))
	for n, row := range rows {
		var line strings.Builder
		for i, cell := range row[:len(row)-1] {
			line.WriteString(cell + strings.Repeat(" ", max(widths[i]-ansi.StringWidth(cell), 0)+2))
		}
		if lines[n] = strings.TrimRight(line.String()+row[len(row)-1], " "); screen > 0 {
			lines[n] = ansi.Truncate(lines[n], screen, "…")
		}
	}
	return lines
}
