package settingsstore

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/jsonc"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// MaxFileSize is the largest settings, trust or profiles file that is read or written.
const MaxFileSize = 8 << 20

// settleTime is how long a file that looks half saved gets to become whole.
const settleTime = 300 * time.Millisecond

// source is one JSON file as last read. It never changes once made.
type source struct {
	path     string
	contents safefile.Contents
	doc      *jsonc.Document // nil if err is set
	err      error
}

// readSource reads a file, waiting out a save in progress. If nothing differs
// from previous, which may be nil, it returns previous.
func readSource(path string, previous *source) *source {
	for deadline := time.Now().Add(settleTime); ; time.Sleep(2 * time.Millisecond) {
		s := &source{path: path}
		s.contents, s.err = safefile.Read(path, MaxFileSize)
		if previous != nil && s.sameAs(previous) {
			return previous
		}
		if s.err == nil {
			s.doc, s.err = jsonc.Parse(s.contents.Data)
		}
		if !s.looksHalfSaved(previous) || time.Now().After(deadline) {
			return s
		}
	}
}

func (s *source) sameAs(previous *source) bool {
	now, before := s.contents, previous.contents
	if now.Info == nil || before.Info == nil {
		return now.Info == nil && before.Info == nil && errorText(s.err) == errorText(previous.err)
	}
	return os.SameFile(now.Info, before.Info) && now.Info.ModTime().Equal(before.Info.ModTime()) && bytes.Equal(now.Data, before.Data)
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// looksHalfSaved is true just after an editor has emptied the file, written part
// of it, or moved it aside.
func (s *source) looksHalfSaved(previous *source) bool {
	recent := func(info os.FileInfo) bool { return time.Since(info.ModTime()).Abs() < settleTime }
	if s.contents.Info != nil {
		return (s.err != nil || s.doc.Blank()) && recent(s.contents.Info)
	}
	if s.err != nil || previous == nil || previous.contents.Info == nil {
		return false
	}
	folder, err := os.Stat(filepath.Dir(safefile.Real(s.path)))
	return err == nil && recent(folder)
}

// problemAt reports what is wrong with a file.
func problemAt(path string, err error, remedy string) model.Problem {
	problem := model.Problem{Kind: model.ProblemSettings, Severity: model.Broken, Path: path, Cause: safefile.Cause(err), Remedy: remedy}
	if syntax, ok := errors.AsType[*jsonc.SyntaxError](err); ok {
		problem.Line, problem.Column, problem.Cause = syntax.Line, syntax.Column, syntax.Cause
	}
	return problem
}

func unreadable(problem model.Problem) error {
	return model.Errorf(model.ErrUnreadableFile, "%s", problem)
}

// sameFileAs also holds for two paths that lead to the same missing file.
func (s *source) sameFileAs(other *source) bool {
	if s.contents.Info == nil && other.contents.Info == nil {
		return safefile.Real(s.path) == safefile.Real(other.path)
	}
	return s.contents.Info != nil && other.contents.Info != nil && os.SameFile(s.contents.Info, other.contents.Info)
}
