package settingsstore

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

const (
	historyVersion = 1
	// historyTrimAt is the size at which the older half of a journal is dropped.
	historyTrimAt = 8 << 20
	// historyLimit leaves room for the largest record on top of a full journal.
	historyLimit = 64 << 20
)

// record is one line of the journal.
type record struct {
	V int `json:"v"`
	model.Change
	Reversal *model.Reversal `json:"reversal,omitempty"`
}

func (s *Store) historyPath() string {
	return filepath.Join(s.env.StateDir(), "history", s.ID()+".jsonl")
}

// Record appends to the workspace's journal. Call it under the settings lock.
// It does not flush: a power cut can cost an undo, never a setting.
func (s *Store) Record(change model.Change) error {
	line, err := json.Marshal(record{historyVersion, change, change.Reversal})
	if err != nil {
		return err
	}
	path := s.historyPath()
	open := func() (*os.File, error) {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	}
	file, err := open()
	if safefile.IsMissing(err) {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			file, err = open()
		}
	}
	if err != nil {
		return err
	}
	// Leading with the line break keeps this record apart from one that was cut short.
	_, err = file.Write(append([]byte("\n"), line...))
	info, statErr := file.Stat()
	if err := errors.Join(err, statErr, file.Close()); err != nil || info.Size() < historyTrimAt {
		return err
	}
	return trimHistory(path, len(line))
}

func trimHistory(path string, newest int) error {
	file, err := safefile.Read(path, historyLimit)
	if err != nil {
		return err
	}
	middle := max(min(len(file.Data)/2, len(file.Data)-newest-1), 0)
	_, kept, _ := bytes.Cut(file.Data[middle:], []byte("\n"))
	if err := os.WriteFile(path+".tmp", kept, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".tmp", path)
}

// History reads the workspace's journal. Damaged records are counted and skipped.
func (s *Store) History() (model.History, error) {
	path := s.historyPath()
	file, err := safefile.Read(path, historyLimit)
	if err != nil {
		return model.History{}, unreadable(problemAt(path, err, "Delete it to start a new history"))
	}
	var journal []model.Change
	damaged := 0
	for line := range bytes.Lines(file.Data) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var r record
		switch err := json.Unmarshal(line, &r); {
		case r.V > historyVersion:
			return model.History{}, model.Errorf(model.ErrUnreadableFile, "%s was written by a newer skillpanel; upgrade to read it", path)
		case err != nil || r.V != historyVersion || r.ID == "":
			damaged++
		default:
			r.Change.Reversal = r.Reversal
			journal = append(journal, r.Change)
		}
	}
	return model.NewHistory(journal, damaged), nil
}
