// Package settingsstore reads a workspace's four Qwen Code settings files and its
// trust, writes the workspace's own file, and keeps its history and profiles.
//
// Every read goes to disk, so it is never stale. A write changes only the entries
// concerned, and a file that cannot be understood is never overwritten.
package settingsstore

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/jsonc"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

var scopes = [4]model.Scope{model.ScopeSystemDefaults, model.ScopeUser, model.ScopeWorkspace, model.ScopeSystem}

// Places in scopes.
const (
	defaultsFile = iota
	userFile
	workspaceFile
	systemFile
)

// Store is the settings of one workspace. Read and Write share a cache of parsed
// files, so callers must not run them at the same time.
type Store struct {
	// BeforeWriteStep, if set, runs before each step of a write and can fail it.
	BeforeWriteStep func(safefile.Step) error

	env       Env
	root      string
	isHome    bool
	paths     [4]string
	trustPath string
	last      *Snapshot
}

// Snapshot is all settings at one moment. It never changes once made.
type Snapshot struct {
	Settings model.Settings
	Trusted  bool
	Problems []model.Problem

	files [4]*scopeFile
	trust *source // nil while folder trust is off
}

// Revision identifies a state of the settings, in any process.
type Revision struct {
	User  uint64 `json:"user"`
	Other uint64 `json:"other"`
}

// Open returns the store of the workspace in a folder.
func Open(env Env, dir string) (*Store, error) {
	root, err := filepath.EvalSymlinks(env.Path(dir, ""))
	if err != nil {
		return nil, model.Errorf(model.ErrInvalidRequest, "cannot open the workspace %s: %s", dir, safefile.Cause(err))
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return nil, model.Errorf(model.ErrInvalidRequest, "cannot open the workspace %s: not a folder", dir)
	}
	return &Store{
		env: env, root: root, isHome: root == safefile.Real(env.Path("~", "")), trustPath: env.trustedFoldersPath(),
		paths: [4]string{
			defaultsFile:  env.systemDefaultsPath(),
			userFile:      filepath.Join(env.QwenHome(), "settings.json"),
			workspaceFile: filepath.Join(root, ".qwen", "settings.json"),
			systemFile:    env.systemSettingsPath(),
		},
	}, nil
}

// Root is the workspace's real path.
func (s *Store) Root() string { return s.root }

// ID is the workspace's id, the same as Qwen Code gives it.
func (s *Store) ID() string {
	sum := sha256.Sum256([]byte(s.root))
	return hex.EncodeToString(sum[:8])
}

// IsHome reports whether the workspace is the home folder, where Qwen Code has no
// workspace settings and no project skills.
func (s *Store) IsHome() bool { return s.isHome }

// Paths lists the files on which a snapshot depends.
func (s *Store) Paths() []string { return append(slices.Clone(s.paths[:]), s.trustPath) }

// Read reads every scope. If nothing has changed, it returns the last snapshot itself.
func (s *Store) Read() *Snapshot {
	last := s.last
	if last == nil {
		last = &Snapshot{}
	}
	next := &Snapshot{Trusted: true}
	read := func(i int) {
		var previous *source
		if last.files[i] != nil && (last.files[i].doc != nil || last.files[i].err != nil) {
			previous = last.files[i].source
		}
		if file := readSource(s.paths[i], previous); file == previous {
			next.files[i] = last.files[i]
		} else {
			next.files[i] = interpret(scopes[i], file, s.env)
		}
	}
	folderTrust := false
	for _, i := range []int{defaultsFile, userFile, systemFile} {
		if read(i); next.files[i].folderTrust != jsonc.Missing {
			folderTrust = next.files[i].folderTrust == jsonc.True
		}
	}
	if folderTrust {
		next.trust = readSource(s.trustPath, last.trust)
		next.Trusted = next.trust.err == nil && trusts(next.trust.doc, s.root)
	}
	switch {
	case next.Trusted && !s.isHome:
		read(workspaceFile)
	case s.last != nil && (!last.Trusted || s.isHome):
		next.files[workspaceFile] = last.files[workspaceFile]
	default:
		next.files[workspaceFile] = ignoredScope(model.ScopeWorkspace, s.paths[workspaceFile])
	}
	if next.files != last.files || next.trust != last.trust || next.Trusted != last.Trusted {
		s.last = s.complete(next)
	}
	return s.last
}

// complete derives a snapshot's public fields from its files.
func (s *Store) complete(snapshot *Snapshot) *Snapshot {
	report := func(problem *model.Problem) {
		if problem != nil {
			snapshot.Problems = append(snapshot.Problems, *problem)
		}
	}
	if snapshot.trust != nil && snapshot.trust.err != nil {
		report(new(problemAt(s.trustPath, snapshot.trust.err, "No folder is trusted until it is fixed")))
	}
	report(s.placeProblem(snapshot))
	for i, file := range snapshot.files {
		snapshot.Settings[i] = file.declarations
		report(file.broken)
		report(file.discarded)
	}
	return snapshot
}

// placeProblem explains what is special about where the workspace is.
func (s *Store) placeProblem(snapshot *Snapshot) *model.Problem {
	problem := &model.Problem{Kind: model.ProblemWorkspace, Severity: model.Odd}
	switch {
	case s.isHome:
		problem.Cause = "This is the home folder, where Qwen Code has no workspace settings, so nothing can be toggled"
		problem.Remedy = "Run skillpanel in a project, or pass --workspace"
	case !snapshot.Trusted:
		problem.Cause = "This folder is not trusted, so its settings and skills are ignored and nothing can be toggled"
		problem.Remedy = "Trust it with /trust in Qwen Code, or in " + s.trustPath
	default:
		return s.Misplaced()
	}
	return problem
}

// Misplaced is the warning for a workspace that has no .qwen folder while a parent
// does, or nil.
func (s *Store) Misplaced() *model.Problem {
	for dir := s.root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".qwen")); err != nil {
			continue
		}
		if dir == s.root || dir == safefile.Real(s.env.Path("~", "")) {
			break
		}
		return &model.Problem{
			Kind: model.ProblemWorkspace, Severity: model.Odd,
			Cause:  fmt.Sprintf("The parent %s has the .qwen folder, but Qwen Code reads only the folder that it starts in", dir),
			Remedy: "Run skillpanel there, or pass --workspace, if that is the project you mean",
		}
	}
	return nil
}

// Revision identifies the snapshot's skill settings.
func (s *Snapshot) Revision() Revision {
	return Revision{s.files[userFile].revision, s.files[defaultsFile].revision ^ s.files[workspaceFile].revision<<1 ^ s.files[systemFile].revision<<2}
}

// Understood reports whether a scope's file could be read.
func (s *Snapshot) Understood(scope model.Scope) bool {
	return s.files[slices.Index(scopes[:], scope)].broken == nil
}

// CheckUnderstood fails if any scope's file could not be read.
func (s *Snapshot) CheckUnderstood() error {
	for _, file := range s.files {
		if file.broken != nil {
			return unreadable(*file.broken)
		}
	}
	return nil
}

// QwenCanRead reports whether it is safe to have Qwen Code reload the files that
// it re-reads. It sets aside a workspace file that it cannot parse.
func (s *Snapshot) QwenCanRead() bool {
	file := s.files[workspaceFile]
	return file.broken == nil && file.discarded == nil
}

// NeedsRepair reports whether a write must happen even if no entry changes,
// because until then Qwen Code ignores the entries that are there.
func (s *Snapshot) NeedsRepair() bool { return s.files[workspaceFile].discarded != nil }
