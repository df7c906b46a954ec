package jsonc

import (
	"bytes"
	"encoding/json"
	"iter"

	"github.com/tailscale/hujson"
)

// Kind is the type of a JSON value.
type Kind byte

// The kinds that callers tell apart.
const (
	Missing Kind = 0
	Null    Kind = 'n'
	False   Kind = 'f'
	True    Kind = 't'
	String  Kind = '"'
	Array   Kind = '['
	Object  Kind = '{'
)

// Node is a value in a document, or the absence of one.
type Node struct {
	doc   *Document
	value *hujson.Value
}

// Kind returns the node's type.
func (n Node) Kind() Kind {
	if n.value == nil {
		return Missing
	}
	return Kind(n.value.Value.Kind())
}

// Get follows a path of keys.
func (n Node) Get(path ...string) Node {
	for _, key := range path {
		next := Node{doc: n.doc}
		for name, member := range n.Members() {
			if name == key {
				next = member
			}
		}
		n = next
	}
	return n
}

// Members yields an object's members in order, repeated keys included.
func (n Node) Members() iter.Seq2[string, Node] {
	return func(yield func(string, Node) bool) {
		if n.Kind() != Object {
			return
		}
		members := n.value.Value.(*hujson.Object).Members
		for i := range members {
			if !yield(Node{n.doc, &members[i].Name}.Text(), Node{n.doc, &members[i].Value}) {
				return
			}
		}
	}
}

// Strings yields the strings of an array, each with its place among all elements.
func (n Node) Strings() iter.Seq2[int, Node] {
	return func(yield func(int, Node) bool) {
		if n.Kind() != Array {
			return
		}
		elements := n.value.Value.(*hujson.Array).Elements
		for i := range elements {
			if element := (Node{n.doc, &elements[i]}); element.Kind() == String && !yield(i, element) {
				return
			}
		}
	}
}

// Texts returns the strings of an array.
func (n Node) Texts() []string {
	texts := []string{}
	for _, element := range n.Strings() {
		texts = append(texts, element.Text())
	}
	return texts
}

// Raw returns the node as written.
func (n Node) Raw() []byte {
	if n.value == nil {
		return nil
	}
	return n.doc.data[n.value.StartOffset:n.value.EndOffset]
}

// Text returns a string's value, and "" for any other node.
func (n Node) Text() string {
	if n.Kind() != String {
		return ""
	}
	raw := n.Raw()
	if bytes.IndexByte(raw, '\\') < 0 {
		return string(raw[1 : len(raw)-1])
	}
	var text string
	_ = json.Unmarshal(raw, &text) // Parse has checked it
	return text
}

// Line returns the line on which the node starts.
func (n Node) Line() int { return n.doc.line(n.value.StartOffset) }

// Error makes an error that points at the node.
func (n Node) Error(cause string) *SyntaxError { return n.doc.errorAt(n.value.StartOffset, cause) }
