package jsonc

import (
	"bytes"
	"slices"

	"github.com/tailscale/hujson"
)

const space = " \t\r\n"

// sequence is the inside of an array or object, cut into items and the gaps of
// space and comments around them. Joined with commas, they give the same bytes.
type sequence struct {
	node  Node
	items []item
	tail  []byte // before the closing bracket
}

type item struct {
	lead, text, trail []byte // trail comes before the comma
}

// sequence needs a document without trailing commas.
func (n Node) sequence() *sequence {
	s, data, at := &sequence{node: n}, n.doc.data, n.value.StartOffset+1
	end := at
	add := func(first, last *hujson.Value) {
		end = last.EndOffset + len(last.AfterExtra)
		s.items = append(s.items, item{data[at:first.StartOffset], data[first.StartOffset:last.EndOffset], data[last.EndOffset:end]})
		at = end + len(",")
	}
	switch value := n.value.Value.(type) {
	case *hujson.Array:
		s.items = make([]item, 0, len(value.Elements))
		for i := range value.Elements {
			add(&value.Elements[i], &value.Elements[i])
		}
	case *hujson.Object:
		for i := range value.Members {
			add(&value.Members[i].Name, &value.Members[i].Value)
		}
	}
	s.tail = data[end : n.value.EndOffset-1]
	return s
}

// document returns the whole document with the sequence as it is now.
func (s *sequence) document() (*Document, error) {
	data, value := s.node.doc.data, s.node.value
	out := append(make([]byte, 0, len(data)+256), data[:value.StartOffset+1]...)
	for i, it := range s.items {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, it.lead...), it.text...), it.trail...)
	}
	return Parse(append(append(out, s.tail...), data[value.EndOffset-1:]...))
}

// remove drops the items at the given places and keeps the comments around them.
func (s *sequence) remove(places []int) {
	if len(places) == 0 {
		return
	}
	gone := make([]bool, len(s.items))
	for _, place := range places {
		gone[place] = true
	}
	var kept []item
	var pending gap
	for i, it := range s.items {
		if i == 0 || !gone[i-1] {
			pending = gap{}
		}
		pending.join(it.lead, false)
		if !gone[i] {
			kept = append(kept, item{pending.text, it.text, it.trail})
		} else if !isSpace(it.trail) {
			pending.join(it.trail, false)
		}
	}
	if gone[len(gone)-1] {
		pending.join(s.tail, true)
		s.tail = pending.text
	}
	if s.items = kept; len(kept) == 0 && isSpace(s.tail) {
		s.tail = nil
	}
}

// gap gathers the gaps on both sides of removed items into one.
type gap struct {
	text            []byte
	started, joined bool
	inLineComment   bool // the last comment in text runs to the end of its line
}

func (g *gap) join(next []byte, closing bool) {
	defer func() {
		if !isSpace(next) {
			g.inLineComment = endsInLineComment(next)
		}
	}()
	if !g.started {
		g.text, g.started = next, true
		return
	}
	if !g.joined {
		g.text, g.joined = slices.Clone(g.text), true // it was part of the document
	}
	rest := bytes.TrimLeft(next, " \t\r")
	if bytes.HasPrefix(rest, []byte("\n")) || closing && len(rest) == 0 && !g.inLineComment {
		// The item's own line, or the space before it, goes with it.
		g.text = append(g.text[:len(g.text)-len(separatorOf(g.text))], next...)
		return
	}
	g.text = append(g.text, rest...) // what followed the item takes its place
}

// separatorOf returns the space that sets an item apart: its line break and
// indentation, or else the blanks before it.
func separatorOf(lead []byte) []byte {
	start := len(bytes.TrimRight(lead, " \t"))
	if bytes.HasSuffix(lead[:start], []byte("\r\n")) {
		return lead[start-2:]
	}
	if bytes.HasSuffix(lead[:start], []byte("\n")) {
		return lead[start-1:]
	}
	return lead[start:]
}

// separator is the space to put before a new item, copied from its neighbours.
func (s *sequence) separator() []byte {
	doc := s.node.doc
	if n := len(s.items); n > 0 {
		last := separatorOf(s.items[n-1].lead)
		switch {
		case hasNewline(last):
			return last
		case hasNewline(separatorOf(s.tail)):
		case n > 1 || len(last) > 0 || doc.compact() && !bytes.Contains(doc.data, []byte(`": `)):
			return last
		default:
			return []byte(" ")
		}
	} else if doc.compact() && !hasNewline(s.tail) {
		return nil
	}
	return []byte(doc.lineEnd() + doc.indentAt(s.node.value.StartOffset) + doc.indentUnit())
}

// insert puts new items at the places that they are to have, in ascending order.
func (s *sequence) insert(news []Element) {
	if len(news) == 0 {
		return
	}
	separator, rest := s.separator(), s.items
	s.items = make([]item, 0, len(rest)+len(news))
	for _, element := range news {
		before := min(max(element.Index-len(s.items), 0), len(rest))
		s.items, rest = append(s.items, rest[:before]...), rest[before:]
		if len(rest) == 0 {
			s.append(element.JSON, separator)
			continue
		}
		s.items = append(s.items, item{lead: rest[0].lead, text: element.JSON})
		rest[0].lead = separator
	}
	s.items = append(s.items, rest...)
}

// append adds a last item. Comments before the closing bracket stay where they
// are, beside the item that they were about.
func (s *sequence) append(text, separator []byte) {
	closing := separatorOf(s.tail)
	comments := s.tail[:len(s.tail)-len(closing)]
	if len(s.items) == 0 && hasNewline(separator) && !hasNewline(closing) {
		closing = []byte(s.node.doc.lineEnd() + s.node.doc.indentAt(s.node.value.StartOffset))
	}
	s.items, s.tail = append(s.items, item{lead: slices.Concat(comments, separator), text: text}), closing
}

func isSpace(text []byte) bool { return len(bytes.TrimLeft(text, space)) == 0 }

func hasNewline(text []byte) bool { return bytes.IndexByte(text, '\n') >= 0 }

// endsInLineComment reports whether the last comment in a gap starts with "//".
func endsInLineComment(gap []byte) bool {
	last := false
	for gap = bytes.TrimLeft(gap, space); len(gap) > 1; gap = bytes.TrimLeft(gap, space) {
		last, gap = gap[1] == '/', gap[max(commentLength(gap), 1):]
	}
	return last
}
