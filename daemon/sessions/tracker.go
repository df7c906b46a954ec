package sessions

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/skillpanel/skillpanel/model"
)

// tracker paces the refreshes of one holder: one at a time, shared by all who
// asked meanwhile, and not waited for while the holder is known to hang.
type tracker struct {
	hub *Hub
	own bool

	mu      sync.Mutex
	holder  Holder
	next    *round // asked for, and not begun
	running bool
	overdue bool
	known   []model.LiveSession
	failure string // of the last refresh
	tookMs  float64
}

type round struct {
	done   chan struct{}
	report model.SessionReport
}

// point updates the holder, which is found afresh each time.
func (t *tracker) point(holder Holder) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.holder = holder
}

// deadline gives another skillpanel time to report its own holder's silence.
func (t *tracker) deadline() time.Duration {
	if _, isPeer := t.holder.(*peer); isPeer {
		return t.hub.workspace.Deadline * 11 / 10
	}
	return t.hub.workspace.Deadline
}

func (t *tracker) changed() {
	if t.own {
		t.hub.announce()
	} else {
		t.hub.workspace.Changed()
	}
}

func (t *tracker) silence() error { return fmt.Errorf("no answer within %s", t.hub.workspace.Deadline) }

func (t *tracker) refresh() model.SessionReport {
	t.mu.Lock()
	if t.next == nil {
		t.next = &round{done: make(chan struct{})}
	}
	r, overdue, deadline, idle := t.next, t.overdue, t.deadline(), !t.running
	t.running = true
	t.mu.Unlock()
	if idle && !t.hub.start(t.run) {
		return model.SessionReport{}
	}
	if overdue {
		return t.failed(t.silence())
	}

	select {
	case <-r.done:
		return r.report
	case <-time.After(deadline):
	}
	t.mu.Lock()
	t.overdue = t.running
	t.mu.Unlock()
	t.changed()
	return t.failed(t.silence())
}

// run has no deadline of its own: a late answer ends the silence, and the round
// asked for meanwhile then brings the holder up to date.
func (t *tracker) run() {
	for {
		t.mu.Lock()
		r, holder := t.next, t.holder
		t.next = nil
		t.mu.Unlock()

		began := time.Now()
		report, err := holder.Refresh(t.hub.life)
		if err != nil {
			report = t.failed(err)
		}

		t.mu.Lock()
		t.failure = ""
		if err != nil {
			t.failure = err.Error()
		} else if report.SessionsFailed > 0 {
			t.failure = "the agent could not reload it"
		}
		if !report.Reused {
			t.tookMs = float64(time.Since(began).Microseconds()) / 1000
		}
		t.known, t.overdue, t.running = report.Sessions, false, t.next != nil
		r.report = t.annotate(report, false)
		again := t.running
		t.mu.Unlock()
		if len(report.Sessions) > 0 {
			t.changed()
		}
		if close(r.done); !again {
			return
		}
	}
}

func (t *tracker) list() model.SessionReport {
	t.mu.Lock()
	holder, overdue, deadline := t.holder, t.overdue, t.deadline()
	t.mu.Unlock()
	if overdue {
		return t.failed(t.silence())
	}
	ctx, cancel := context.WithTimeout(t.hub.life, deadline)
	defer cancel()
	report, err := holder.List(ctx)
	if err != nil {
		return t.failed(err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.known = report.Sessions
	return t.annotate(report, t.running)
}

// annotate adds what the last refresh showed to what the sessions report.
func (t *tracker) annotate(report model.SessionReport, refreshing bool) model.SessionReport {
	if _, isPeer := t.holder.(*peer); isPeer {
		return report // its own tracker has done this
	}
	report.Sessions = slices.Clone(report.Sessions)
	for i := range report.Sessions {
		switch s := &report.Sessions[i]; {
		case s.State == model.SessionConfirmed:
			s.TookMs = t.tookMs
		case s.State == model.SessionFailed:
		case refreshing:
			s.State = model.SessionRefreshing
		case t.failure != "":
			s.State, s.Error = model.SessionFailed, t.failure
		}
	}
	return report
}

// failed reports every session of the holder as failed, without waiting for it.
func (t *tracker) failed(cause error) model.SessionReport {
	t.mu.Lock()
	holder, known := t.holder, t.known
	t.mu.Unlock()
	if t.own {
		current, _ := holder.List(t.hub.life) // ours answer from memory
		known = current.Sessions
	}
	report := model.SessionReport{
		Agents: 1, SessionsFailed: len(known), Sessions: slices.Clone(known),
		Errors: []string{holder.Name() + ": " + cause.Error()},
	}
	if len(known) == 0 {
		report.Sessions = []model.LiveSession{{Holder: holder.Kind(), Where: holder.Name()}}
	}
	for i := range report.Sessions {
		s := &report.Sessions[i]
		s.State, s.Error = model.SessionFailed, cause.Error()
	}
	return report
}
