// Package jsonc reads and edits JSON with comments. An edit changes only the
// bytes of the members or elements concerned: comments, layout, line ends and a
// byte order mark survive. The last of a repeated key is the one that counts.
package jsonc

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
)

// maxDepth is the deepest nesting that a document may have.
const maxDepth = 200

var byteOrderMark = []byte("\ufeff")

// Document is a parsed file whose top value is an object. It never changes once made.
type Document struct {
	data           []byte
	root           *hujson.Value // nil when there is nothing but space and comments
	newlines       []int
	trailingCommas []int
}

// SyntaxError says where and why a file cannot be understood. It never quotes
// the file, which may hold secrets.
type SyntaxError struct {
	Line, Column int
	Cause        string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Cause)
}

// Parse reads a document, which keeps data. Its error is a *SyntaxError.
func Parse(data []byte) (*Document, error) {
	d := &Document{data: data}
	masked, blank, err := d.scan()
	if err != nil {
		return nil, err
	}
	if blank {
		return d, nil
	}
	root, err := hujson.Parse(masked)
	if err != nil {
		return nil, d.explain(err, masked)
	}
	d.root = &root
	if d.Root().Kind() != Object {
		return nil, d.errorAt(root.StartOffset, "the file must hold a JSON object")
	}
	return d, nil
}

// scan bounds the nesting, finds trailing commas, and returns a copy with the
// same offsets in which nothing is left that Qwen Code takes and hujson rejects.
func (d *Document) scan() (masked []byte, blank bool, err error) {
	masked = append(slices.Clip(d.data), '\n')
	if bytes.HasPrefix(masked, byteOrderMark) {
		copy(masked, "   ")
	}
	for i, b := range d.data {
		if b == '\n' {
			d.newlines = append(d.newlines, i)
		}
	}
	depth, previous := 0, -1
	for i := 0; i < len(masked); i++ {
		switch masked[i] {
		case ' ', '\t', '\r', '\n':
			continue
		case 0:
			return nil, false, d.errorAt(i, "the file is not UTF-8 text (is it saved as UTF-16?)")
		case '/':
			length := commentLength(masked[i:])
			if length < 0 {
				return nil, false, d.errorAt(i, "a comment that is never closed")
			}
			if comment := masked[i : i+length]; bytes.HasPrefix(comment, []byte("//")) && bytes.ContainsAny(bytes.TrimSpace(comment), "\r\u2028\u2029") {
				return nil, false, d.errorAt(i, "a comment with a stray line break in it (a lone carriage return, U+2028 or U+2029)")
			}
			if length > 0 {
				copy(masked[i:], bytes.Repeat([]byte{' '}, length))
				i += length - 1
				continue
			}
		case '"':
			for i++; i < len(masked)-1 && masked[i] != '"'; i++ {
				if masked[i] == '\\' {
					i++
				}
			}
		case '[', '{':
			if depth++; depth > maxDepth {
				return nil, false, d.errorAt(i, fmt.Sprintf("nested more than %d levels deep", maxDepth))
			}
		case ']', '}':
			if depth--; previous >= 0 && masked[previous] == ',' {
				d.trailingCommas = append(d.trailingCommas, previous)
			}
		}
		previous = i
	}
	return masked, previous < 0, nil
}

// commentLength measures the comment that text starts with, without a line end.
// It is 0 if there is none, and negative if the comment is never closed.
func commentLength(text []byte) int {
	switch {
	case bytes.HasPrefix(text, []byte("//")):
		line, _, _ := bytes.Cut(text, []byte("\n"))
		return len(line)
	case bytes.HasPrefix(text, []byte("/*")):
		if end := bytes.Index(text[2:], []byte("*/")); end >= 0 {
			return end + len("/**/")
		}
		return -1
	}
	return 0
}

// explain restates hujson's error, whose lines are those of the masked copy.
func (d *Document) explain(err error, masked []byte) error {
	var line, column int
	if _, scanErr := fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column); scanErr != nil {
		return d.errorAt(0, "not valid JSON")
	}
	offset := column - 1
	for text := range bytes.Lines(masked) {
		if line--; line == 0 {
			break
		}
		offset += len(text)
	}
	cause := errors.Unwrap(err).Error()
	switch {
	case strings.HasPrefix(cause, "invalid literal"):
		cause = "not a JSON value (text needs double quotes, and a backslash in it must be doubled)"
	case strings.HasSuffix(cause, "unexpected EOF"):
		cause = "the file ends too soon"
	}
	return d.errorAt(min(offset, len(d.data)), cause)
}

func (d *Document) errorAt(offset int, cause string) *SyntaxError {
	before := bytes.TrimPrefix(d.data[d.lineStart(offset):offset], byteOrderMark)
	return &SyntaxError{d.line(offset), utf8.RuneCount(before) + 1, cause}
}

func (d *Document) line(offset int) int {
	before, _ := slices.BinarySearch(d.newlines, offset)
	return before + 1
}

func (d *Document) lineStart(offset int) int {
	if line := d.line(offset); line > 1 {
		return d.newlines[line-2] + 1
	}
	return 0
}

// Bytes returns the document's text, which must not be changed.
func (d *Document) Bytes() []byte { return d.data }

// Blank reports whether the document has nothing but space and comments.
func (d *Document) Blank() bool { return d.root == nil }

// TrailingComma returns the place of the first trailing comma, or nil.
func (d *Document) TrailingComma() *SyntaxError {
	if len(d.trailingCommas) == 0 {
		return nil
	}
	return d.errorAt(d.trailingCommas[0], "a trailing comma")
}

// Root returns the top object.
func (d *Document) Root() Node { return Node{d, d.root} }
