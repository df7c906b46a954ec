package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

const (
	skillFileName = "SKILL.md"
	// usualHeaderSize is read first, so that most bodies are never read.
	usualHeaderSize = 2 << 10
	maxHeaderSize   = 256 << 10
	maxTextSize     = 1 << 20
)

// fault is why Qwen Code would not load a skill.
type fault struct {
	cause, remedy string
	field         string // the frontmatter key at fault, if one is
	line          int
}

func (f *fault) Error() string { return f.cause }

var errUnclosed = &fault{cause: "the frontmatter has no closing --- line", remedy: "End it with a line that holds only ---, with no space after it", line: 1}

// readStart returns up to limit bytes of a file, and whether that is all of it.
func readStart(path string, limit int64) (start []byte, whole bool, err error) {
	file, info, err := safefile.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer file.Close()
	start = make([]byte, min(limit, info.Size()))
	n, err := io.ReadFull(file, start)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = nil // it shrank, and its watcher will say so
	}
	return start[:n], info.Size() <= limit, err
}

// split cuts the start of a SKILL.md into frontmatter and body.
func split(start []byte, whole bool) (frontmatter, body []byte, err error) {
	start = bytes.TrimPrefix(start, []byte("\ufeff"))
	if bytes.IndexByte(start, '\r') >= 0 {
		start = bytes.ReplaceAll(bytes.ReplaceAll(start, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	rest, opened := bytes.CutPrefix(start, []byte("---\n"))
	if !opened && bytes.IndexByte(start, 0) >= 0 {
		return nil, nil, &fault{cause: "the file is not UTF-8 text", remedy: "Save it as UTF-8", line: 1}
	} else if !opened {
		return nil, nil, &fault{cause: "the file does not start with frontmatter", remedy: "Make its first line exactly ---", line: 1}
	}
	frontmatter, body, closed := bytes.Cut(rest, []byte("\n---\n"))
	if !closed && whole {
		frontmatter, closed = bytes.CutSuffix(rest, []byte("\n---"))
	}
	if !closed {
		return nil, nil, errUnclosed
	}
	return frontmatter, body, nil
}

func readFrontmatter(path string) (string, error) {
	for _, limit := range []int64{usualHeaderSize, maxHeaderSize} {
		start, whole, err := readStart(path, limit)
		if err != nil {
			return "", err
		}
		if frontmatter, _, err := split(start, whole); whole || !errors.Is(err, errUnclosed) {
			return strings.ToValidUTF8(string(frontmatter), "\ufffd"), err
		}
	}
	return "", &fault{cause: fmt.Sprintf("the frontmatter does not end within the limit of %d KiB", maxHeaderSize>>10), remedy: errUnclosed.remedy, line: 1}
}

// ReadText returns a skill's frontmatter and instructions as they are now.
func ReadText(skill *model.Skill) (model.SkillText, error) {
	start, whole, err := readStart(skill.Path, maxTextSize)
	var frontmatter, body []byte
	if err == nil {
		frontmatter, body, err = split(start, whole)
	}
	if err != nil {
		return model.SkillText{}, model.Errorf(model.ErrUnreadableFile, "%s: %s", skill.Path, safefile.Cause(err))
	}
	return model.SkillText{
		Name: skill.Name, Path: skill.Path, Truncated: !whole,
		Frontmatter: string(frontmatter), Body: string(bytes.TrimSpace(body)),
	}, nil
}

// interpret applies Qwen Code's rules to frontmatter. A plugin's skill, for which
// pluginFolder is its folder's name, is held to the stricter Agent Skills format.
func interpret(frontmatter, pluginFolder string) (model.Skill, error) {
	h, err := parseHeader(frontmatter)
	if err != nil {
		return model.Skill{}, &fault{cause: err.Error(), remedy: "Use fewer aliases", line: 1}
	}
	skill := model.Skill{Name: h["name"].String(), Description: h["description"].String(), UserInvocable: true, ModelInvocable: true}
	f := h.checkRequired()
	if f == nil && pluginFolder != "" {
		f = h.checkPluginSkill(pluginFolder)
	} else if f == nil {
		f = h.checkOptions()
		h.applyOptions(&skill)
	}
	if f != nil {
		// The opening fence is line 1, and the right place for a missing key.
		f.line = 2 + slices.IndexFunc(strings.Split(frontmatter, "\n"), func(line string) bool { return strings.HasPrefix(line, f.field+":") })
		return model.Skill{}, f
	}
	return skill, nil
}

func (h header) checkRequired() *fault {
	for _, field := range []string{"name", "description"} {
		if h[field].kind == mapping {
			return &fault{field: field, cause: fmt.Sprintf("%q is not text", field), remedy: "Put its value in quotes"}
		}
		if strings.TrimSpace(h[field].String()) == "" {
			return &fault{field: field, cause: fmt.Sprintf("the frontmatter has no %q", field), remedy: fmt.Sprintf("Add a line \"%s: ...\"", field)}
		}
	}
	name := h["name"].String()
	if i := strings.IndexFunc(name, unfitForName); i >= 0 {
		unfit, _ := utf8.DecodeRuneInString(name[i:])
		return &fault{field: "name", cause: fmt.Sprintf("the name %.80q contains %q", name, unfit), remedy: "Use only letters, digits and _ : . -"}
	}
	return nil
}

func unfitForName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune("_:.-", r)
}

var outsideProject = regexp.MustCompile(`^[/\\]|^[A-Za-z]:|(?:^|[/\\])\.\.(?:$|[/\\])`)

func (h header) checkOptions() *fault {
	for _, field := range []string{"allowedTools", "paths"} {
		if kind := h[field].kind; kind != absent && kind != list {
			return &fault{field: field, cause: fmt.Sprintf("%q is not a list", field), remedy: "Write each item on a line of its own, after \"  - \""}
		}
	}
	if kind := h["model"].kind; kind != absent && kind != text {
		return &fault{field: "model", cause: `"model" is not text`, remedy: "Put its value in quotes"}
	}
	for _, pattern := range h["paths"].items {
		if outsideProject.MatchString(strings.TrimSpace(pattern.String())) {
			return &fault{field: "paths", cause: fmt.Sprintf("the path %.80q leads outside the project", pattern), remedy: "Make it relative to the project's root"}
		}
	}
	return nil
}

func (h header) applyOptions(skill *model.Skill) {
	skill.UserInvocable = h["user-invocable"].text != "false"
	skill.ModelInvocable = h["disable-model-invocation"].text != "true"
	if hint := h["argument-hint"]; hint.kind == text {
		skill.ArgumentHint = hint.text
	}
	if name := strings.TrimSpace(h["model"].text); name != "inherit" {
		skill.Model = name
	}
	if priority := h["priority"]; priority.kind == number {
		skill.Priority, _ = strconv.ParseFloat(priority.text, 64)
	}
}

var pluginSkillName = regexp.MustCompile(`^[a-z0-9]+(?:-[a-z0-9]+)*$`)

func (h header) checkPluginSkill(folder string) *fault {
	broken := func(field, rule string) *fault {
		return &fault{field: field, cause: fmt.Sprintf("in a plugin, %q must be %s", field, rule), remedy: "Ask the plugin's author, or edit your copy"}
	}
	if name := h["name"]; name.kind != text || name.text != folder || len(folder) > 64 || !pluginSkillName.MatchString(folder) {
		return broken("name", "its folder's name: up to 64 lower-case letters, digits and single dashes")
	}
	for _, limit := range []struct {
		field  string
		length int
	}{{"description", 1024}, {"compatibility", 500}, {"license", maxHeaderSize}, {"allowed-tools", maxHeaderSize}} {
		if v := h[limit.field]; v.kind != absent && (v.kind != text || utf8.RuneCountInString(v.text) > limit.length) {
			return broken(limit.field, fmt.Sprintf("text of at most %d characters", limit.length))
		}
	}
	metadata := h["metadata"]
	valid := metadata.kind == absent || metadata.kind == mapping
	for _, v := range metadata.fields {
		valid = valid && (v.kind == absent || v.kind == text)
	}
	if !valid {
		return broken("metadata", "a mapping of text to text")
	}
	return nil
}
