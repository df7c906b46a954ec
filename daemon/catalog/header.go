package catalog

import (
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxHeaderValues bounds a header's values with its aliases expanded.
const maxHeaderValues = 20_000

var errTooManyValues = errors.New("the frontmatter expands to more than 20,000 values")

type kind int

const (
	absent kind = iota // null counts as absent
	text
	boolean
	number
	list
	mapping
)

// value is a frontmatter value as Qwen Code, which is JavaScript, sees it.
type value struct {
	kind   kind
	text   string // what String(value) gives there
	items  []value
	fields header
}

type header map[string]value

// parseHeader reads frontmatter as YAML or, if it is not, as plain lines.
func parseHeader(source string) (header, error) {
	if fields, simple := parseSimpleLines(source); simple {
		return fields, nil
	}
	root, err := parseYAML(source)
	if errors.Is(err, errTooManyValues) {
		return nil, err
	}
	if err != nil || root.kind != mapping {
		return parsePlainLines(source), nil //nolint:nilerr // what is not YAML is plain lines
	}
	return root.fields, nil
}

func parseYAML(source string) (value, error) {
	var document yaml.Node
	hidden := strings.Map(hideControl, source)
	if err := yaml.Unmarshal([]byte(hidden+"\n"), &document); err != nil || len(document.Content) == 0 {
		return value{}, err
	}
	return (&converter{budget: maxHeaderValues, restore: hidden != source}).convert(document.Content[0])
}

// hiddenBase starts a private-use block in which characters wait out the parse
// when Qwen Code's YAML reader takes them as text and ours would not.
const hiddenBase = 0x10D000

func hideControl(r rune) rune {
	if r < ' ' && r != '\n' && r != '\t' || r >= 0x7f && r <= 0x9f || r == '\u2028' || r == '\u2029' {
		return hiddenBase + r
	}
	return r
}

func restoreControl(r rune) rune {
	if r >= hiddenBase && hideControl(r-hiddenBase) == r {
		return r - hiddenBase
	}
	return r
}

type converter struct {
	budget  int
	restore bool
}

func (c *converter) convert(node *yaml.Node) (value, error) {
	// Text is charged by size, so that aliases of a long string cannot blow up either.
	if c.budget -= 1 + len(node.Value)/64; c.budget < 0 {
		return value{}, errTooManyValues
	}
	switch node.Kind {
	case yaml.AliasNode:
		return c.convert(node.Alias)
	case yaml.ScalarNode:
		return c.scalar(node), nil
	}
	children := make([]value, len(node.Content))
	for i, child := range node.Content {
		var err error
		if children[i], err = c.convert(child); err != nil {
			return value{}, err
		}
	}
	if node.Kind == yaml.SequenceNode {
		return listOf(children), nil
	}
	fields := make(header, len(children)/2)
	for i := 0; i < len(children); i += 2 {
		if _, repeated := fields[children[i].text]; repeated {
			return value{}, errors.New("repeated key")
		}
		fields[children[i].text] = children[i+1]
	}
	return value{kind: mapping, fields: fields}, nil
}

func listOf(items []value) value {
	v := value{kind: list}
	for _, item := range items {
		if item.kind != absent {
			v.items = append(v.items, item)
		}
	}
	return v
}

// String joins a list's items with commas, as JavaScript does.
func (v value) String() string {
	if v.kind != list {
		return v.text
	}
	texts := make([]string, len(v.items))
	for i, item := range v.items {
		texts[i] = item.String()
	}
	return strings.Join(texts, ",")
}

var coreNumber = regexp.MustCompile(`^(?:[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?|0o[0-7]+|0x[0-9a-fA-F]+)$`)

// scalar follows YAML 1.2's core schema, where the library would also see dates
// and numbers such as 1_000.
func (c *converter) scalar(node *yaml.Node) value {
	source := node.Value
	if c.restore {
		source = strings.Map(restoreControl, source)
	}
	if node.Style != 0 {
		return value{kind: text, text: source}
	}
	switch source {
	case "", "~", "null", "Null", "NULL":
		return value{}
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return value{kind: boolean, text: strings.ToLower(source)}
	}
	if source[0] > '9' || !coreNumber.MatchString(source) {
		return value{kind: text, text: source}
	}
	n, err := strconv.ParseFloat(source, 64)
	if whole, wholeErr := strconv.ParseUint(source, 0, 64); err != nil && wholeErr == nil {
		n = float64(whole)
	}
	if math.IsInf(n, 0) {
		return value{kind: text, text: "Infinity"}
	}
	written, _ := json.Marshal(n) // the same digits as JavaScript gives
	return value{kind: number, text: string(written)}
}
