package settingsstore

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/jsonc"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// lockTimeout is how long a change waits for other writers.
const lockTimeout = 10 * time.Second

// newSettings carries the version without which Qwen Code rewrites a file on load.
const newSettings = "{\n  \"$version\": 4\n}\n"

// LimitWait returns a context that ends when a change has waited too long.
func (s *Store) LimitWait(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, lockTimeout, model.Errorf(model.ErrSettingsLockTimeout,
		"another program has kept the settings in %s locked or open for %s", filepath.Dir(s.paths[workspaceFile]), lockTimeout))
}

// Locked runs change under the lock of the workspace's settings file. It runs it
// again if a Write in it gave way to a program that takes no lock.
func (s *Store) Locked(ctx context.Context, change func(*safefile.Guard) error) error {
	return s.locked(ctx, s.paths[workspaceFile], change)
}

func (s *Store) locked(ctx context.Context, path string, change func(*safefile.Guard) error) error {
	for pause := time.Duration(0); ; pause = min(2*pause+50*time.Microsecond, 20*time.Millisecond) {
		time.Sleep(pause)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		guard, err := safefile.Lock(ctx, path)
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			return writeFailed(path, err)
		}
		guard.BeforeStep = s.BeforeWriteStep
		err = func() error {
			defer guard.Unlock()
			return change(guard)
		}()
		if !errors.Is(err, safefile.ErrChanged) {
			return err
		}
	}
}

func writeFailed(path string, err error) error {
	if errors.Is(err, safefile.ErrChanged) {
		return err
	}
	return model.Errorf(model.ErrWriteFailed, "cannot write %s: %v", path, err)
}

// CheckPlace refuses a workspace that must not be written to at all.
func (s *Store) CheckPlace(snapshot *Snapshot) error {
	if !snapshot.Trusted {
		return model.Errorf(model.ErrUntrustedWorkspace, "%s", s.placeProblem(snapshot))
	}
	if s.isHome {
		return model.Errorf(model.ErrNoWorkspaceScope, "%s", s.placeProblem(snapshot))
	}
	return nil
}

// CheckWritable refuses a change to the workspace's settings that could do harm.
// A validated one also needs every other scope, since any might hold a lock.
func (s *Store) CheckWritable(snapshot *Snapshot, validated bool) error {
	if err := s.CheckPlace(snapshot); err != nil {
		return err
	}
	if broken := snapshot.files[workspaceFile].broken; broken != nil {
		return unreadable(*broken)
	}
	if err := snapshot.CheckUnderstood(); err != nil && validated {
		return err
	}
	for i, file := range snapshot.files {
		if i != workspaceFile && file.sameFileAs(snapshot.files[workspaceFile].source) {
			return model.Errorf(model.ErrNoWorkspaceScope,
				"%s is the same file as the %s settings, so a change would reach every project. Give the workspace a file of its own",
				s.paths[workspaceFile], scopes[i])
		}
	}
	return nil
}

// Draft is the workspace's file after an edit, before it is written.
type Draft struct {
	before *Snapshot
	doc    *jsonc.Document
}

// Draft applies an edit. If the file is still as the change being undone left it,
// that change's reversal is used instead, which also puts comments back beside
// their entries. The reversal may be nil.
func (s *Snapshot) Draft(edit model.Edit, reversal *model.Reversal) (draft Draft, err error) {
	file := s.files[workspaceFile]
	if original, intact := reversal.Apply(file.contents.Data); intact {
		draft.doc, err = jsonc.Parse(original)
	}
	if draft.before = s; draft.doc == nil || err != nil {
		draft.doc, err = file.edited(edit)
	}
	if err != nil {
		return Draft{}, writeFailed(file.path, err)
	}
	return draft, nil
}

// Reversal returns what leads back from the draft, or nil. A repair is not reversed.
func (d Draft) Reversal() *model.Reversal {
	file := d.before.files[workspaceFile]
	if file.contents.Info == nil || d.before.NeedsRepair() {
		return nil
	}
	return model.NewReversal(file.contents.Data, d.doc.Bytes())
}

// Preview returns the snapshot that Write would, and the file's diff.
func (s *Store) Preview(d Draft) (*Snapshot, string) {
	file := d.before.files[workspaceFile]
	return s.with(d.before, &source{path: file.path, doc: d.doc}), udiff.Unified(file.path, file.path, string(file.contents.Data), string(d.doc.Bytes()))
}

// Write saves a draft of the snapshot that was read under the guard, and returns
// the snapshot that results.
func (s *Store) Write(guard *safefile.Guard, d Draft) (*Snapshot, error) {
	written, err := d.before.files[workspaceFile].replace(guard, d.doc)
	if err != nil {
		return nil, err
	}
	s.last = s.with(d.before, written)
	return s.last, nil
}

func (s *Store) with(before *Snapshot, workspace *source) *Snapshot {
	after := &Snapshot{Trusted: before.Trusted, files: before.files, trust: before.trust}
	after.files[workspaceFile] = interpret(model.ScopeWorkspace, workspace, s.variables)
	return s.complete(after)
}

func (f *scopeFile) edited(edit model.Edit) (doc *jsonc.Document, err error) {
	if f.contents.Info == nil {
		doc, err = jsonc.Parse([]byte(newSettings))
	} else {
		doc, err = f.doc.Strict()
	}
	for _, list := range model.Lists {
		change, changed := edit[list]
		if !changed || err != nil {
			continue
		}
		array := jsonc.ArrayEdit{Remove: change.Remove, Replace: map[int][]byte{}}
		for index, text := range change.Respell {
			array.Replace[index] = jsonc.Quote(text)
		}
		for _, entry := range change.Insert {
			array.Insert = append(array.Insert, jsonc.Element{Index: entry.Index, JSON: jsonc.Quote(entry.Text)})
		}
		doc, err = doc.EditArray([]string{"skills", string(list)}, array)
	}
	return doc, err
}

func (s *source) replace(guard *safefile.Guard, doc *jsonc.Document) (*source, error) {
	if len(doc.Bytes()) > MaxFileSize {
		return nil, model.Errorf(model.ErrTooLarge, "%s would grow past the limit of %d MiB", s.path, MaxFileSize>>20)
	}
	contents, err := guard.Replace(s.contents, doc.Bytes())
	if err != nil {
		return nil, writeFailed(s.path, err)
	}
	return &source{path: s.path, contents: contents, doc: doc}, nil
}
