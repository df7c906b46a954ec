package catalog

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/model"
)

func parse(text string) (model.Skill, error) {
	frontmatter, _, err := split([]byte(text), true)
	if err != nil {
		return model.Skill{}, err
	}
	return interpret(strings.ToValidUTF8(string(frontmatter), "\ufffd"), "")
}

var descriptions = map[string]string{
	"\ufeff---\r\nname: a\r\ndescription: marked\r\n---\r\n":             "marked",
	"---\nname: a\ndescription: ends at the fence\n---":                  "ends at the fence",
	"---\nname: a\ndescription: Use when: x # note\n---\n":               "Use when: x",
	"---\nname: a\ndescription: >-\n  one\n  two\n---\n":                 "one two",
	"---\nname: a\ndescription: 1.10\n---\n":                             "1.1",
	"---\nname: a\ndescription: 0x1F\n---\n":                             "31",
	"---\nname: a\ndescription: 2024-01-01\n---\n":                       "2024-01-01",
	"---\nname: a\ndescription: [x, null, [y, z]]\n---\n":                "x,y,z",
	"---\nname: a\ndescription: first\ndescription: second\n---\n":       "second",
	"---\nname: &n a\ndescription: *n\n---\n":                            "a",
	"---\nname: a\ndescription: |\n  \x1b[31mred\n  next\n---\n":         "\x1b[31mred\nnext\n",
	"---\nname: a\nmetadata:\n  name: b\ndescription: @ not yaml\n---\n": "@ not yaml",
}

func TestFrontmatterThatLoads(t *testing.T) {
	for text, want := range descriptions {
		skill, err := parse(text)
		require.NoError(t, err, text)
		require.Equal(t, [2]string{"a", want}, [2]string{skill.Name, skill.Description})
	}
}

func TestFrontmatterThatDoesNotLoadNamesTheCause(t *testing.T) {
	bomb := "a: &a [x,x,x,x,x,x,x,x,x]\n"
	for c := 'b'; c <= 'z'; c++ {
		bomb += string(c) + ": &" + string(c) + " [" + strings.Repeat("*"+string(c-1)+",", 9) + "]\n"
	}
	const start = "---\nname: a\ndescription: b\n"
	for text, want := range map[string]string{
		"# Title\n":                                "does not start with frontmatter",
		"\xff\xfe-\x00-\x00-":                      "not UTF-8",
		start:                                      "no closing",
		"---\nname: a\n---\n":                      `no "description"`,
		start + bomb + "---\n":                     "expands to more than",
		start + "x: &x [*x]\n---":                  "expands to more than",
		start + "model: 4\n---":                    `"model" is not text`,
		start + "paths: a\n---":                    `"paths" is not a list`,
		start + "paths: [../a]\n---":               "outside the project",
		"---\nname: my skill\ndescription: b\n---": "contains ' '",
	} {
		_, err := parse(text)
		require.ErrorContains(t, err, want, text)
	}
}

func TestOnlyTrueAndFalseAreBooleans(t *testing.T) {
	for word, want := range map[string]bool{"true": false, `"true"`: false, "True": false, "yes": true, "1": true} {
		skill, err := parse("---\nname: a\ndescription: b\ndisable-model-invocation: " + word + "\n---")
		require.NoError(t, err)
		require.Equal(t, want, skill.ModelInvocable, word)
	}
}

func FuzzFrontmatter(f *testing.F) {
	for text := range descriptions {
		f.Add(text)
	}
	f.Add("name: 'a b'\ndescription: \"it's\"\nmodel: x:y, [z]#1\npriority: 1e3\ntrue: ~")
	f.Fuzz(func(t *testing.T, text string) {
		frontmatter, _, _ := split([]byte(text), true)
		for _, source := range []string{string(frontmatter), text} {
			if fields, simple := parseSimpleLines(source); simple {
				root, err := parseYAML(source)
				require.NoError(t, err)
				require.Equal(t, root.fields, fields, "the shortcut differs from YAML")
			}
		}
		skill, err := parse(text)
		if err == nil {
			require.NotEmpty(t, skill.Name)
			require.Equal(t, model.Printable(skill.Name), skill.Name)
			require.NotEmpty(t, strings.TrimSpace(skill.Description))
		}
		if !strings.ContainsAny(text, "\r\ufeff") {
			saved, savedErr := parse("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))
			require.Equal(t, skill, saved, "as Windows saves it")
			require.Equal(t, err == nil, savedErr == nil)
		}
	})
}
