package settingsstore

import (
	"slices"

	"github.com/skillpanel/skillpanel/model"
)

// Snapshot is all settings at one moment. It never changes once made.
type Snapshot struct {
	// Settings is what is in effect. Declared is the same, unless Qwen Code discards
	// the workspace's file: then it is what the next write will put into effect.
	Settings, Declared model.Settings
	Trusted            bool
	Problems           []model.Problem

	files [4]*scopeFile
	trust *source // nil while folder trust is off
}

// Revision identifies a state of the settings, in any process.
type Revision struct {
	User  uint64 `json:"user"`
	Other uint64 `json:"other"`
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
