package sessions

import (
	"context"
	"errors"
	"sync"

	"github.com/skillpanel/skillpanel/daemon/acp"
	"github.com/skillpanel/skillpanel/model"
)

var errUnreadableSettings = errors.New("not asked to reload, because Qwen Code would discard the workspace's settings file")

// owned is one workspace's share of an agent that this process talks to itself.
type owned struct {
	workspace Workspace
	roster    *roster
	kind      model.HolderKind
	name      string

	mu      sync.Mutex
	applied revision
	unsure  bool // the agent may have read some other revision
	counts  *acp.RefreshResult
}

// newOwned must be called before the agent reads the workspace's settings.
func newOwned(workspace Workspace, roster *roster, kind model.HolderKind, name string) *owned {
	return &owned{workspace: workspace, roster: roster, kind: kind, name: name, applied: workspace.View().revision()}
}

func (o *owned) Name() string           { return o.name }
func (o *owned) Kind() model.HolderKind { return o.kind }

// live is true for our own child even between sessions: it exists for this workspace alone.
func (o *owned) live() bool {
	ids, _ := o.roster.in(o.workspace.Root)
	return len(ids) > 0 || o.kind == model.HolderChild
}

func (o *owned) List(context.Context) (model.SessionReport, error) {
	if !o.live() {
		return model.SessionReport{}, nil
	}
	return o.report(o.workspace.View()), nil
}

func (o *owned) report(view View) model.SessionReport {
	o.mu.Lock()
	asked := o.applied == view.revision()
	o.mu.Unlock()
	report := model.SessionReport{Agents: 1}
	ids, _ := o.roster.in(o.workspace.Root)
	for _, id := range ids {
		report.Sessions = append(report.Sessions, judge(model.LiveSession{ID: id, Holder: o.kind, Where: o.name}, o.roster.offerOf(id), view, asked))
	}
	return report
}

// judge compares a session's offer with the view, which it may not have been asked to load.
func judge(session model.LiveSession, offered *offer, view View, asked bool) model.LiveSession {
	if offered == nil {
		session.State = model.SessionUnreported
		return session
	}
	if session.Judge(offered.Offer, view.Snapshot.Settings, view.Catalog); !asked && session.State == model.SessionNeedsRestart {
		session.State = model.SessionOutOfDate
	}
	return session
}

func (o *owned) Refresh(ctx context.Context) (model.SessionReport, error) {
	if !o.live() {
		return model.SessionReport{}, nil
	}
	view := o.workspace.View()
	wanted := view.revision()
	o.mu.Lock()
	applied, counts, unsure := o.applied, o.counts, o.unsure
	o.mu.Unlock()
	reused := applied == wanted && counts != nil && !unsure

	if !reused {
		if !view.Snapshot.QwenCanRead() {
			return model.SessionReport{}, errUnreadableSettings
		}
		o.workspace.ownChanged()
		result, err := acp.Call(ctx, o.roster.conn, acp.MethodRefresh, o.params(applied, wanted))
		if errors.Is(err, acp.ErrClosed) {
			return model.SessionReport{}, nil
		} else if err != nil {
			return model.SessionReport{}, err
		}
		if !result.Get("sessionsRefreshed").Exists() {
			return model.SessionReport{}, errors.New("the agent's answer has no counts")
		}
		counts = &acp.RefreshResult{
			SessionsRefreshed: int(result.Get("sessionsRefreshed").Int()), SessionsFailed: int(result.Get("sessionsFailed").Int()),
		}
		view = o.workspace.View()
		o.mu.Lock()
		if o.unsure = counts.SessionsFailed > 0 || view.revision() != wanted; counts.SessionsFailed == 0 {
			o.applied, o.counts = wanted, counts
		}
		o.mu.Unlock()
	}
	report := o.report(view)
	report.SessionsRefreshed, report.SessionsFailed, report.Reused = counts.SessionsRefreshed, counts.SessionsFailed, reused
	return report, nil
}

// params asks for no more than has changed, since re-reading skills is slow.
func (o *owned) params(applied, wanted revision) acp.RefreshParams {
	params := acp.RefreshParams{
		Cwd: o.workspace.Root, Reason: acp.ReasonSettings, IncludeUserSettings: applied.Settings.User != wanted.Settings.User,
	}
	if applied.Content != wanted.Content {
		params.Reason = acp.ReasonAll
		if applied.Settings == wanted.Settings {
			params.Reason = acp.ReasonContent
		}
	}
	// Qwen Code refreshes and counts sessions in every folder unless it is given ids.
	if ids, all := o.roster.in(o.workspace.Root); !all {
		params.SessionIDs = ids
	}
	return params
}
