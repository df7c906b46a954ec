// Package daemontest is what the tests of every layer share: a project in a
// throwaway home, a daemon that serves it, and an agent that fails on cue.
package daemontest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// Project is a sandbox that lasts as long as one test.
type Project struct {
	*sandbox.Sandbox
	T testing.TB
}

// NewProject makes a workspace with the named project skills.
func NewProject(t testing.TB, skills ...string) *Project {
	t.Helper()
	dir, err := os.MkdirTemp("", "sp") //nolint:usetesting // a test's name makes the path too long for a socket
	require.NoError(t, err)
	p := &Project{sandbox.New(dir), t}
	p.Extra = []string{"GORACE=atexit_sleep_ms=0"} // or each agent takes a second to exit under -race
	t.Cleanup(func() {
		require.NoError(t, p.Err())
		Await(t, nil, func() error { return os.RemoveAll(dir) }) // a program that was told to stop may still write
	})
	for _, name := range skills {
		p.Skill(sandbox.Skills, name, "Does "+name)
	}
	return p
}

// NewSample makes the demo's project, which has every kind of skill.
func NewSample(t testing.TB) *Project {
	p := NewProject(t)
	p.AddSample()
	return p
}

var vocabulary = strings.Fields(`api audit azure batch build cache cloud commit config data debug deploy design docker
	error event export go graph guide index kafka lint load log merge metric migrate model network plan python query
	react refactor release report review rust schema search secure server shell sql stream style test trace web`)

// Generate adds skills of a usual size, the same ones each time, and returns their names.
func (p *Project) Generate(count int) []string {
	random := rand.New(rand.NewPCG(1, uint64(count)))
	prose := func(size int, separator string) string {
		var text strings.Builder
		for text.Len() < size {
			text.WriteString(vocabulary[random.IntN(len(vocabulary))] + separator)
		}
		return text.String()
	}
	names, body := make([]string, count), ""
	for range 90 {
		body += prose(72, " ") + "\n"
	}
	for i := range names {
		names[i] = fmt.Sprintf("%s%d", prose(10, "-"), i)
		p.Write(sandbox.Skills+"/"+names[i]+"/SKILL.md", fmt.Sprintf("---\nname: %s\ndescription: %send.\n---\n%s", names[i], prose(240, " "), body))
	}
	return names
}

// Save replaces a file in one step, as a careful editor does.
func (p *Project) Save(relative, content string) {
	p.Write(relative+".new", content)
	require.NoError(p.T, os.Rename(p.Path(relative+".new"), p.Path(relative)))
}

// Declare saves a settings file whose "skills" object has the given members.
func (p *Project) Declare(relative, members string) {
	p.Save(relative, `{"$version": 4, "skills": {`+members+`}}`)
}

// SetTrust turns folder trust on, and gives the workspace a level such as TRUST_FOLDER.
func (p *Project) SetTrust(level string) {
	p.Save(sandbox.TrustedFolders, fmt.Sprintf("{%q: %q}", p.Workspace, level))
	p.Save(sandbox.SystemDefaults, `{"$version": 4, "security": {"folderTrust": {"enabled": true}}}`)
}

// Link makes a symbolic link, and its folders. Both paths are under the root.
func (p *Project) Link(relative, target string) {
	require.NoError(p.T, os.MkdirAll(filepath.Dir(p.Path(relative)), 0o700))
	require.NoError(p.T, os.Symlink(p.Path(target), p.Path(relative)))
}

// Remove deletes a file or folder.
func (p *Project) Remove(relative string) { require.NoError(p.T, os.RemoveAll(p.Path(relative))) }

// Read returns a file, or "" if there is none.
func (p *Project) Read(relative string) string {
	data, err := os.ReadFile(p.Path(relative))
	if !safefile.IsMissing(err) {
		require.NoError(p.T, err)
	}
	return string(data)
}

// Entries returns the names in a folder.
func (p *Project) Entries(relative string) (names []string) {
	entries, _ := os.ReadDir(p.Path(relative)) // none, if there is no folder
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// Listed reads one of the workspace's lists, without the code under test.
func (p *Project) Listed(list model.List) (names []string) {
	text := p.Read(sandbox.Settings)
	if text == "" {
		return nil
	}
	plain, err := hujson.Standardize([]byte(text))
	require.NoError(p.T, err, text)
	for _, entry := range gjson.GetBytes(plain, list.Setting()).Array() {
		names = append(names, entry.String())
	}
	return names
}

// Disabled is the workspace's skills.disabled.
func (p *Project) Disabled() []string { return p.Listed(model.ListDisabled) }
