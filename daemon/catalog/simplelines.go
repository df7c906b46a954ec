package catalog

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseSimpleLines is a shortcut for the header that nearly every skill has: one
// "key: value" to a line, with nothing that YAML would have to think about. It is
// most of the cost of a first scan. FuzzFrontmatter holds it to parseYAML's answer.
func parseSimpleLines(source string) (fields header, simple bool) {
	const longestKey, mostKeys = 64, 64
	fields = header{}
	for line := range strings.SplitSeq(source, "\n") {
		key, rest, _ := strings.Cut(line, ": ")
		node, simple := simpleScalar(strings.Trim(rest, " "))
		_, repeated := fields[key]
		if !simple || repeated || len(key) > longestKey || len(fields) == mostKeys || !simpleKey(key) {
			return nil, false
		}
		fields[key] = (&converter{}).scalar(&node)
	}
	return fields, true
}

func simpleKey(key string) bool {
	return key != "" && key != "null" && key[0] != '-' && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz-") == ""
}

func simpleScalar(source string) (node yaml.Node, simple bool) {
	if source == "" || strings.ContainsFunc(source, needsYAML) {
		return node, false
	}
	switch first := source[0]; {
	case first == '\'' || first == '"':
		inner, closed := strings.CutSuffix(source[1:], source[:1])
		return yaml.Node{Value: inner, Style: yaml.SingleQuotedStyle}, closed && !strings.Contains(inner, source[:1]) && !strings.Contains(inner, `\`)
	case first < '0' || strings.IndexByte(":<=>?@[\\]^`{|}", first) >= 0:
		return node, false
	}
	return yaml.Node{Value: source}, !strings.Contains(source, ": ") && !strings.Contains(source, " #") && !strings.HasSuffix(source, ":")
}

// needsYAML is true for tabs, controls and the other characters that YAML treats specially.
func needsYAML(r rune) bool {
	return r < ' ' || r >= 0x7f && (hideControl(r) != r || r == '\ufeff' || r >= 0xfffd && r <= 0xffff || r >= hiddenBase)
}
