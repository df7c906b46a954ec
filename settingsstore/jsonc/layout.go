package jsonc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
)

// lineEnd is the line end that the document uses first.
func (d *Document) lineEnd() string {
	if len(d.newlines) > 0 && bytes.HasSuffix(d.data[:d.newlines[0]], []byte("\r")) {
		return "\r\n"
	}
	return "\n"
}

// indentAt returns the indentation of the line that holds the offset.
func (d *Document) indentAt(offset int) string {
	line := d.data[d.lineStart(offset):offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// indentUnit is one level of the document's indentation.
func (d *Document) indentUnit() string {
	unit := ""
	for _, member := range d.Root().Members() {
		unit = cmp.Or(unit, d.indentAt(member.value.StartOffset))
	}
	return cmp.Or(unit, "  ")
}

// compact reports whether the top object has members, all on one line.
func (d *Document) compact() bool {
	raw := d.Root().Raw()
	return !hasNewline(raw) && !isSpace(raw[1:len(raw)-1])
}

// format lays out a new value, given as valid JSON, for a line with this indentation.
func (d *Document) format(value []byte, indent string) []byte {
	if d.compact() {
		return value
	}
	var out bytes.Buffer
	_ = json.Indent(&out, value, indent, d.indentUnit())
	return []byte(strings.ReplaceAll(out.String(), "\n", d.lineEnd()))
}

// Quote writes text as a JSON string.
func Quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}
