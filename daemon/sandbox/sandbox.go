// Package sandbox lays out a throwaway home folder and workspace, for the demo,
// tests and benchmarks. Nothing run in its environment reaches the real ones.
package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillpanel/skillpanel/settingsstore"
)

// Files, relative to a sandbox's root.
const (
	Settings       = "home/shop/.qwen/settings.json"
	Skills         = "home/shop/.qwen/skills"
	UserSettings   = "home/.qwen/settings.json"
	UserSkills     = "home/.qwen/skills"
	Extensions     = "home/.qwen/extensions"
	TrustedFolders = "home/.qwen/trustedFolders.json"
	SystemSettings = "etc/settings.json"
	SystemDefaults = "etc/system-defaults.json"
)

// Sandbox is the folder that holds it all.
type Sandbox struct {
	Root, Home, Workspace string
	// Extra holds more "NAME=value" pairs for the environment.
	Extra []string

	err error
}

// New makes a sandbox in an existing, empty folder.
func New(dir string) *Sandbox {
	root, err := filepath.EvalSymlinks(dir)
	s := &Sandbox{Root: cmp.Or(root, dir), err: err}
	s.Home, s.Workspace = s.Path("home"), s.Path("home/shop")
	s.err = errors.Join(s.err, os.MkdirAll(s.Workspace, 0o700))
	return s
}

// Err returns what has failed so far.
func (s *Sandbox) Err() error { return s.err }

// Path makes a path under the root absolute.
func (s *Sandbox) Path(relative string) string {
	return filepath.Join(s.Root, filepath.FromSlash(relative))
}

// Environ is the whole environment of a process that lives in the sandbox.
func (s *Sandbox) Environ() []string {
	return slices.Concat([]string{
		"HOME=" + s.Home, "USERPROFILE=" + s.Home, "QWEN_CODE_SYSTEM_SETTINGS_PATH=" + s.Path(SystemSettings),
		"SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), // Windows opens no socket without it
	}, s.Extra)
}

// Env is Environ for code in this process.
func (s *Sandbox) Env() settingsstore.Env { return settingsstore.NewEnv(s.Environ()) }

// Write saves a file under the root, making its folders.
func (s *Sandbox) Write(relative, content string) {
	path := s.Path(relative)
	s.err = errors.Join(s.err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
}

// Skill saves a skill in a skills folder. Each option is a line of frontmatter.
func (s *Sandbox) Skill(folder, name, description string, options ...string) {
	frontmatter := fmt.Sprintf("name: %s\ndescription: %s\n", name, description)
	for _, option := range options {
		frontmatter += option + "\n"
	}
	s.Write(folder+"/"+name+"/SKILL.md", fmt.Sprintf(
		"---\n%s---\n# %s\n\n%s.\n\n## Steps\n\n1. Read the code that the task touches.\n2. Make the smallest change that does the job.\n3. Run the tests, and say what you ran.\n",
		frontmatter, name, description))
}
