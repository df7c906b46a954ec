package ui

import (
	"context"
	"errors"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/skillpanel/skillpanel/daemon/client"
	"github.com/skillpanel/skillpanel/model"
)

// feed is the panel's view of its connection.
type feed struct {
	live    bool
	offline error
	list    loader
	others  loader // of the sessions
}

// loader keeps one request in flight, so that answers cannot arrive out of order.
type loader struct {
	busy, again bool
	started     int
}

// begin reports whether to send a request now. If not, one is owed at end.
func (l *loader) begin() bool {
	if l.again = l.busy; l.busy {
		return false
	}
	l.busy = true
	l.started++
	return true
}

func (l *loader) end(load func() tea.Cmd) tea.Cmd {
	if l.busy = false; l.again {
		return load()
	}
	return nil
}

type eventMsg struct {
	event model.Event
	err   error
}

func (m eventMsg) apply(p *panel) tea.Cmd {
	if m.err != nil {
		// An untrusted workspace has no events, so each refusal is the cue to look again.
		if p.feed.live, p.feed.offline = false, nil; errors.Is(m.err, model.ErrUntrustedWorkspace) {
			return p.loadList()
		}
		p.feed.offline = m.err
		return nil
	}
	switch change, _ := m.event.SettingsChange(); m.event.Type {
	case client.EventConnected:
		p.feed.live, p.feed.offline = true, nil
	case model.EventSettingsChanged, model.EventSkillsChanged:
		if change.Mutation == nil || change.Mutation.ID != p.changes.lastMutation {
			p.say(m.event.Summary())
		}
		p.detail.stale = true
	}
	return tea.Batch(p.loadList(), p.loadSessions())
}

func (p *panel) loadList() tea.Cmd {
	if !p.feed.list.begin() {
		return nil
	}
	earlier, number := p.table.list, p.feed.list.started
	return ask(p, func(ctx context.Context) (*model.SkillList, error) { return p.client.SkillsSince(ctx, earlier) },
		func(list *model.SkillList, err error) tea.Cmd {
			if err != nil {
				p.fail(err.Error())
			} else if list != earlier {
				p.table.setList(list)
				p.detail.stale = true
			}
			p.changes.settle(number)
			return p.feed.list.end(p.loadList)
		})
}

func (p *panel) loadSessions() tea.Cmd {
	if !p.feed.others.begin() {
		return nil
	}
	return ask(p, p.client.LiveSessions, func(report model.SessionReport, _ error) tea.Cmd {
		p.sessions = report // with no answer, no session is known
		return p.feed.others.end(p.loadSessions)
	})
}

func (p *panel) retrySessions() tea.Cmd {
	p.say("refreshing sessions…")
	return ask(p, p.client.RefreshLiveSessions, orFail(p, func(report model.SessionReport) tea.Cmd {
		p.say("sessions: " + report.Reach(nil).String())
		return p.loadSessions()
	}))
}
