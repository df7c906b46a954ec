package sessions

import (
	"context"
	"errors"
	"sync"
	"time"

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
	askedAt time.Time // when a refresh was last wanted, needed or not
	// listed is every skill that the list has had, which a session may go on offering.
	listed  map[string]bool
	catalog *model.Catalog // the last one added to listed
}

// newOwned must be called before the agent reads the workspace's settings.
func newOwned(workspace Workspace, roster *roster, kind model.HolderKind, name string) *owned {
	view := workspace.View()
	o := &owned{workspace: workspace, roster: roster, kind: kind, name: name, applied: view.revision(), listed: map[string]bool{}}
	o.remember(view.Catalog)
	return o
}

// remember needs mu.
func (o *owned) remember(catalog *model.Catalog) {
	if o.catalog != catalog {
		for _, skill := range catalog.Skills {
			o.listed[skill.Name] = true
		}
		o.catalog = catalog
	}
}

// opened catches up a new session, which no refresh could reach while it was opening.
func (o *owned) opened(began time.Time) {
	o.mu.Lock()
	missed := o.askedAt.After(began)
	o.unsure = o.unsure || missed
	o.mu.Unlock()
	if o.workspace.ownChanged(); missed {
		o.workspace.refreshOwn()
	}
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
	defer o.mu.Unlock()
	o.remember(view.Catalog)
	asked := o.applied == view.revision()
	report := model.SessionReport{Agents: 1}
	ids, _ := o.roster.in(o.workspace.Root)
	for _, id := range ids {
		report.Sessions = append(report.Sessions, judge(model.LiveSession{ID: id, Holder: o.kind, Where: o.name}, o.roster.offerOf(id), view, o.listed, asked))
	}
	return report
}

// judge compares a session's offer with the view, which it may not have been asked to load.
func judge(session model.LiveSession, offered *offer, view View, onceListed map[string]bool, asked bool) model.LiveSession {
	if offered == nil {
		session.State = model.SessionUnreported
		return session
	}
	if session.Judge(offered.Offer, view.Snapshot.Settings, view.Catalog, onceListed); !asked && session.State == model.SessionNeedsRestart {
		session.State = model.SessionOutOfDate
	}
	return session
}

func (o *owned) Refresh(ctx context.Context) (model.SessionReport, error) {
	o.mu.Lock()
	o.askedAt = time.Now()
	o.mu.Unlock()
	if !o.live() {
		return model.SessionReport{}, nil
	}
	view := o.workspace.View()
	wanted := view.revision()
	o.mu.Lock()
	applied, counts := o.applied, o.counts
	reused := applied == wanted && counts != nil && !o.unsure
	if !reused {
		o.counts, o.unsure = nil, false // until this refresh has succeeded
	}
	o.mu.Unlock()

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
		if o.unsure = o.unsure || view.revision() != wanted; counts.SessionsFailed == 0 {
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
