package catalog

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// parsePlainLines reads frontmatter that is not YAML the way Qwen Code does:
// "key: value" lines, with one level of lists and mappings indented by two spaces.
func parsePlainLines(source string) header {
	lines := slices.DeleteFunc(strings.Split(source, "\n"), func(line string) bool {
		line = strings.TrimSpace(line)
		return line == "" || line[0] == '#'
	})
	fields := header{}
	openKey, inMapping := "", false
	for i := 0; i < len(lines); i++ {
		if isItem(lines[i]) {
			var items []value
			for ; i < len(lines) && isItem(lines[i]); i++ {
				items = append(items, plainValue(lines[i][len("  - "):]))
			}
			fields[openKey], openKey = listOf(items), ""
			i--
			continue
		}
		if inMapping = inMapping && isIndented(lines[i]); inMapping {
			continue
		}
		key, rest, found := strings.Cut(lines[i], ":")
		switch key = strings.TrimSpace(key); {
		case !found:
		case strings.TrimSpace(rest) != "":
			fields[key] = plainValue(rest)
		case i+1 < len(lines) && isIndented(lines[i+1]) && !isItem(lines[i+1]):
			fields[key], openKey, inMapping = value{kind: mapping}, "", true
		default:
			openKey = key
		}
	}
	return fields
}

func isItem(line string) bool     { return strings.HasPrefix(line, "  - ") }
func isIndented(line string) bool { return strings.HasPrefix(line, "  ") }

var (
	flowCollection  = regexp.MustCompile(`^(?:[!&][^\s!&]*\s*)*[\[{]`)
	doubleQuoted    = regexp.MustCompile(`^"((?:[^"\\]|\\.)*)"\s*(?:#.*)?$`)
	trailingComment = regexp.MustCompile(`\s#.*$`)
)

// plainValue reads one value as YAML if it can, and else as it is written.
func plainValue(source string) value {
	source = strings.TrimSpace(source)
	switch {
	case source == "" || source[0] == '#':
		return value{kind: text}
	case flowCollection.MatchString(source):
		return value{kind: text, text: source}
	case source[0] != '|' && source[0] != '>':
		if parsed, err := parseYAML("v: " + source); err == nil {
			return parsed.fields["v"]
		}
	}
	if quoted := doubleQuoted.FindStringSubmatch(source); quoted != nil {
		// Tools write JSON strings here, with escapes that Qwen Code's YAML reader has and ours lacks.
		var decoded string
		if json.Unmarshal([]byte(`"`+quoted[1]+`"`), &decoded) == nil {
			return value{kind: text, text: decoded}
		}
		return value{kind: text, text: strings.ReplaceAll(strings.ReplaceAll(quoted[1], `\"`, `"`), `\\`, `\`)}
	}
	return value{kind: text, text: strings.TrimSpace(trailingComment.ReplaceAllString(source, ""))}
}
