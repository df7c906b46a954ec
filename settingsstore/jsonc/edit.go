package jsonc

import (
	"bytes"
	"slices"
)

// Element is a new array element and the place that it is to have.
type Element struct {
	Index int
	JSON  []byte
}

// ArrayEdit changes the elements of an array.
type ArrayEdit struct {
	Remove  []int          // places before the edit
	Replace map[int][]byte // likewise
	Insert  []Element      // ascending; a place past the end means last
}

// Strict returns the document in a form that a strict reader takes once comments
// are gone: with a top object, and without trailing commas. Every edit starts
// from that form.
func (d *Document) Strict() (*Document, error) {
	if d.Blank() {
		opening := ""
		if text := bytes.TrimPrefix(d.data, byteOrderMark); len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
			opening = d.lineEnd()
		}
		return Parse(slices.Concat(d.data, []byte(opening+"{}"+d.lineEnd())))
	}
	if len(d.trailingCommas) == 0 {
		return d, nil
	}
	out, from := make([]byte, 0, len(d.data)), 0
	for _, comma := range d.trailingCommas {
		out, from = append(out, d.data[from:comma]...), comma+1
	}
	return Parse(append(out, d.data[from:]...))
}

// Set gives a member a value, which must be valid JSON, making the objects on
// the way. Whatever is there and is not an object is replaced.
func (d *Document) Set(path []string, value []byte) (*Document, error) {
	d, err := d.Strict()
	if err != nil {
		return nil, err
	}
	parent := d.Root()
	for len(path) > 1 && parent.Get(path[0]).Kind() == Object {
		parent, path = parent.Get(path[0]), path[1:]
	}
	for _, key := range slices.Backward(path[1:]) {
		value = slices.Concat([]byte("{"), Quote(key), []byte(":"), value, []byte("}"))
	}
	if old := parent.Get(path[0]).value; old != nil {
		value = d.format(value, d.indentAt(old.StartOffset))
		return Parse(slices.Concat(d.data[:old.StartOffset], value, d.data[old.EndOffset:]))
	}

	members := parent.sequence()
	separator, colon := members.separator(), ": "
	if hasNewline(separator) {
		value = d.format(value, string(bytes.TrimLeft(separator, "\r\n")))
	} else if len(separator) == 0 {
		colon = ":"
	}
	members.append(slices.Concat(Quote(path[0]), []byte(colon), value), separator)
	return members.document()
}

// Delete removes a member under every repeat of its key, and keeps the comments
// around it.
func (d *Document) Delete(path []string) (*Document, error) {
	d, err := d.Strict()
	if err != nil {
		return nil, err
	}
	parent, places := d.placesOf(path)
	if len(places) == 0 {
		return d, nil
	}
	members := parent.sequence()
	members.remove(places)
	return members.document()
}

func (d *Document) placesOf(path []string) (parent Node, places []int) {
	parent = d.Root().Get(path[:len(path)-1]...)
	place := 0
	for name := range parent.Members() {
		if name == path[len(path)-1] {
			places = append(places, place)
		}
		place++
	}
	return parent, places
}

// EditArray changes the array at the path, making it if need be. An emptied
// array's member goes, unless it holds comments or hides an earlier repeat of its key.
func (d *Document) EditArray(path []string, edit ArrayEdit) (*Document, error) {
	d, err := d.Strict()
	if err != nil {
		return nil, err
	}
	array := d.Root().Get(path...)
	if array.Kind() != Array {
		values := make([][]byte, len(edit.Insert))
		for i, element := range edit.Insert {
			values[i] = element.JSON
		}
		return d.Set(path, slices.Concat([]byte("["), bytes.Join(values, []byte(",")), []byte("]")))
	}

	elements := array.sequence()
	for place, value := range edit.Replace {
		elements.items[place].text = value
	}
	elements.remove(edit.Remove)
	elements.insert(edit.Insert)
	if len(elements.items) == 0 && isSpace(elements.tail) {
		parent, places := d.placesOf(path)
		members := parent.sequence()
		member := members.items[places[0]].text
		if len(places) == 1 && !bytes.Contains(member[:len(member)-len(array.Raw())], []byte("/")) {
			members.remove(places)
			return members.document()
		}
	}
	return elements.document()
}
