package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// HolderKind says where a live session runs.
type HolderKind string

// The kinds of holder.
const (
	HolderChild    HolderKind = "child"    // an agent that skillpanel started
	HolderEditor   HolderKind = "editor"   // an editor's agent, behind the tap
	HolderDaemon   HolderKind = "daemon"   // another daemon
	HolderTerminal HolderKind = "terminal" // a plain terminal qwen
)

// SessionState is what is known about a session's skills.
type SessionState string

// The states.
const (
	SessionConfirmed    SessionState = "confirmed" // what it offers agrees with the list
	SessionRefreshing   SessionState = "refreshing"
	SessionNotified     SessionState = "notified"    // told to reload; it cannot confirm
	SessionUnreported   SessionState = "unreported"  // it has not said what it offers
	SessionOutOfDate    SessionState = "out_of_date" // it differs, and has not been asked to reload
	SessionNeedsRestart SessionState = "needs_restart"
	SessionFailed       SessionState = "failed"
)

// LiveSession is one running agent session, as its agent reported it.
type LiveSession struct {
	ID     string       `json:"sessionId"`
	Holder HolderKind   `json:"holder"`
	Where  string       `json:"where"`
	State  SessionState `json:"state"`
	// Skills counts the skills that it offers; nil if it has not said.
	Skills *int `json:"skills,omitempty"`
	// Disagrees names the skills whose state in the session differs from the list.
	Disagrees []string `json:"disagrees,omitempty"`
	TookMs    float64  `json:"tookMs,omitempty"` // the last refresh
	Error     string   `json:"error,omitempty"`
}

// Describe puts the session's state in words.
func (s LiveSession) Describe() string {
	text := strings.ReplaceAll(string(s.State), "_", " ")
	switch {
	case s.State == SessionUnreported:
		text = "running; it has not said what it offers"
	case s.State == SessionNotified:
		text += "; it cannot confirm"
	case s.Error != "":
		text += ": " + s.Error
	case len(s.Disagrees) > 0 && s.State != SessionRefreshing:
		text += ": differs on " + listNames(s.Disagrees)
	case s.State == SessionConfirmed && s.TookMs > 0:
		text += " in " + Millis(s.TookMs)
	}
	if s.Skills != nil {
		text = Count(*s.Skills, "skill") + " · " + text
	}
	return text
}

// Offer is what a session says it offers.
type Offer struct {
	Skills map[string]bool
	// Complete is false when only slash commands were reported, which leaves out
	// the skills that only the model may use.
	Complete bool
}

// Judge fills in the session's state by comparing its offer with ours. An offered
// name that we do not list counts only if we once did: agents have skills of their own.
func (s *LiveSession) Judge(offer Offer, settings Settings, catalog *Catalog, onceListed map[string]bool) {
	s.State, s.Skills, s.Disagrees = SessionConfirmed, new(len(offer.Skills)), nil
	for _, skill := range catalog.Skills {
		// An agent may withhold a bundled skill for reasons of its own.
		expected := skill.Level != LevelBundled && (skill.UserInvocable || offer.Complete)
		if on, offered := settings.StateOf(skill).On(), offer.Skills[skill.Name]; offered && !on || on && !offered && expected {
			s.State, s.Disagrees = SessionNeedsRestart, append(s.Disagrees, skill.Name)
		}
	}
	if len(onceListed) <= len(catalog.Skills) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(offer.Skills)) {
		if onceListed[name] && catalog.Find(name) == nil {
			s.State, s.Disagrees = SessionNeedsRestart, append(s.Disagrees, name)
		}
	}
}

// Activation says how far a change reached running sessions.
type Activation string

// The activations.
const (
	Applied  Activation = "applied"
	Deferred Activation = "deferred"
	Partial  Activation = "partial"
)

// SessionReport is what one holder of sessions, or several, answered.
type SessionReport struct {
	SessionsRefreshed int `json:"sessionsRefreshed"`
	SessionsFailed    int `json:"sessionsFailed"`
	SessionsNotified  int `json:"sessionsNotified,omitempty"`
	// Agents counts the agents running for the workspace, under Qwen Code's name
	// for the nearest thing that it reports.
	Agents   int           `json:"configsRefreshed"`
	Errors   []string      `json:"errors,omitempty"`
	Sessions []LiveSession `json:"sessions"`
	// Reused marks the counts of an earlier refresh for the same settings.
	Reused bool `json:"-"`
}

// Add folds another holder's report into this one.
func (r *SessionReport) Add(other SessionReport) {
	r.SessionsRefreshed += other.SessionsRefreshed
	r.SessionsFailed += other.SessionsFailed
	r.SessionsNotified += other.SessionsNotified
	r.Agents += other.Agents
	r.Errors = append(r.Errors, other.Errors...)
	r.Sessions = append(r.Sessions, other.Sessions...)
}

// Reach is how far a change got, as replies and events tell it.
type Reach struct {
	Activation        Activation `json:"activation"`
	SessionsRefreshed int        `json:"sessionsRefreshed"`
	SessionsFailed    int        `json:"sessionsFailed"`
	SessionsNotified  int        `json:"sessionsNotified,omitempty"`
	SessionErrors     []string   `json:"sessionErrors,omitempty"`
}

// Idle is the reach of a request that changed nothing, and so refreshed nothing.
func (r SessionReport) Idle() Reach { return SessionReport{Agents: r.Agents}.Reach(nil) }

// Reach judges a refresh made for the given changes. A session that claims
// success, yet disagrees about one of them, has failed.
func (r SessionReport) Reach(changes []SkillChange) Reach {
	reach := Reach{Deferred, r.SessionsRefreshed, r.SessionsFailed, r.SessionsNotified, slices.Clone(r.Errors)}
	changed := make(map[string]bool, len(changes))
	for _, change := range changes {
		changed[Key(change.Name)] = true
	}
	for _, s := range r.Sessions {
		i := slices.IndexFunc(s.Disagrees, func(name string) bool {
			_, bare, _ := strings.Cut(name, ":")
			return changed[Key(name)] || changed[Key(bare)]
		})
		if i >= 0 && s.State == SessionNeedsRestart && reach.SessionsRefreshed > 0 {
			reach.SessionsRefreshed--
			reach.SessionsFailed++
			reach.SessionErrors = append(reach.SessionErrors, fmt.Sprintf("%s needs a restart: it differs on %s", s.Where, s.Disagrees[i]))
		}
	}
	switch {
	case reach.SessionsFailed > 0 || len(reach.SessionErrors) > 0:
		reach.Activation = Partial
	case r.Agents > 0 || r.SessionsRefreshed > 0:
		reach.Activation = Applied
	}
	return reach
}

func (r Reach) String() string {
	parts := []string{string(r.Activation)}
	for _, count := range []struct {
		n    int
		what string
	}{{r.SessionsRefreshed, "refreshed"}, {r.SessionsFailed, "failed"}, {r.SessionsNotified, "notified"}} {
		if count.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count.n, count.what))
		}
	}
	if r.Activation == Deferred && len(parts) == 1 {
		parts = append(parts, "no agent is running")
	}
	return strings.Join(parts, " · ")
}
