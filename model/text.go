package model

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsControl reports whether a terminal would obey the rune instead of showing it.
func IsControl(r rune) bool {
	return unicode.IsControl(r) || r >= 0x61c && (unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029')
}

// Printable makes text safe for one line of a terminal: line breaks and tabs
// become spaces, and other control characters are spelled out.
func Printable(text string) string {
	if !strings.ContainsFunc(text, IsControl) && utf8.ValidString(text) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\n' || r == '\t':
			out.WriteByte(' ')
		case IsControl(r):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// PrintableLines is Printable for text whose lines and indentation matter.
func PrintableLines(text string) []string {
	lines := strings.Split(strings.TrimRight(text, "\r\n"), "\n")
	for i, line := range lines {
		lines[i] = Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    "))
	}
	return lines
}

// Approx writes a token estimate, such as ≈38 or ≈1.9k.
func Approx(tokens int) string {
	switch {
	case tokens < 1000:
		return "≈" + strconv.Itoa(tokens)
	case tokens < 99_950:
		return fmt.Sprintf("≈%.1fk", float64(tokens)/1e3)
	case tokens < 999_500:
		return fmt.Sprintf("≈%.0fk", float64(tokens)/1e3)
	default:
		return fmt.Sprintf("≈%.1fM", float64(tokens)/1e6)
	}
}

// Millis writes a duration given in milliseconds.
func Millis(ms float64) string {
	if ms < 10 {
		return fmt.Sprintf("%.1f ms", ms)
	}
	return fmt.Sprintf("%.0f ms", ms)
}

// Count writes a number with its noun, plural when it must be.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// DescribeChanges puts changes in a few words, such as "disabled review, audit".
func DescribeChanges(changes []SkillChange) string { return describe(changes, "enabled ", "disabled ") }

func describe(changes []SkillChange, onVerb, offVerb string) string {
	names := map[bool][]string{}
	for _, change := range changes {
		names[change.Enabled] = append(names[change.Enabled], change.Name)
	}
	var parts []string
	if on := names[true]; on != nil {
		parts = append(parts, onVerb+listNames(on))
	}
	if off := names[false]; off != nil {
		parts = append(parts, offVerb+listNames(off))
	}
	if parts == nil {
		return "nothing changed"
	}
	return strings.Join(parts, "; ")
}

func listNames(names []string) string {
	if len(names) <= 3 {
		return strings.Join(names, ", ")
	}
	return Count(len(names), "skill")
}
