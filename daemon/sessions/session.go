package sessions

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"github.com/skillpanel/skillpanel/daemon/acp"
	"github.com/skillpanel/skillpanel/daemon/events"
	"github.com/skillpanel/skillpanel/model"
)

// Limits for one session.
const (
	maxQueuedPrompts = 16
	maxClients       = 1024
)

var withdrawn = model.PermissionOutcome{Outcome: "cancelled"}

// Session is one session of our own child.
type Session struct {
	// Events is the session's stream.
	Events *events.Bus

	id      string
	created time.Time
	child   *Child
	roster  *roster

	mu          sync.Mutex
	clients     map[string]bool
	prompts     int           // running or queued
	lastTurn    chan struct{} // closed when the newest prompt has ended
	cancels     int
	cancelling  bool // a cancelled turn has not ended yet
	permissions map[string]acp.Message
}

func newSession(id string, child *Child, roster *roster) *Session {
	return &Session{
		Events: events.NewBus(), id: id, created: time.Now().UTC(), child: child, roster: roster,
		clients: map[string]bool{}, permissions: map[string]acp.Message{},
	}
}

// Info describes the session.
func (s *Session) Info() model.SessionInfo {
	s.mu.Lock()
	defer s.mu.Unlock()
	return model.SessionInfo{SessionID: s.id, WorkspaceCwd: s.child.workspace.Root, CreatedAt: s.created, HasActivePrompt: s.prompts > 0}
}

func (s *Session) join(attached bool) (model.SessionInfo, error) {
	info := s.Info()
	info.Attached, info.ClientID = attached, "client_"+uuid.NewString()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.clients) >= maxClients {
		return model.SessionInfo{}, model.Errorf(model.ErrLimitReached, "the session has its limit of %d clients", maxClients)
	}
	s.clients[info.ClientID] = true
	return info, nil
}

// Issued reports whether a client id came from this session.
func (s *Session) Issued(clientID string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.clients[clientID]
}

// AwaitCommands gives a new session a moment to list its commands, which an agent
// does just after it has opened one.
func (s *Session) AwaitCommands(ctx context.Context) {
	ctx, cancel := context.WithDeadline(ctx, s.created.Add(s.child.workspace.Deadline))
	defer cancel()
	updates := s.Events.Subscribe()
	for err := error(nil); err == nil && s.roster.offerOf(s.id) == nil; {
		_, err = updates.Next(ctx)
	}
}

// Commands returns what the agent last said that the session offers.
func (s *Session) Commands() model.SessionCommands {
	commands := model.SessionCommands{V: 1, SessionID: s.id, AvailableCommands: []byte("[]"), AvailableSkills: []string{}}
	if offered := s.roster.offerOf(s.id); offered != nil && json.Valid(offered.commands) {
		commands.AvailableCommands = offered.commands
		commands.AvailableSkills = slices.AppendSeq(commands.AvailableSkills, maps.Keys(offered.Skills))
		slices.Sort(commands.AvailableSkills)
	}
	return commands
}

func (s *Session) publish(kind model.EventType, clientID string, data model.SessionEvent) {
	data.SessionID = s.id
	s.Events.Publish(model.Event{Type: kind, OriginatorClientID: clientID, Data: events.Encode(data)})
}

// forward passes an update on as the agent sent it.
func (s *Session) forward(m acp.Message) {
	if m.Params.Get("update.sessionUpdate").Str == acp.UpdateCommands {
		s.publishCommands()
	} else if gjson.Valid(m.Params.Raw) {
		// A bare carriage return is space in JSON, but would end a line of the event stream.
		s.Events.Publish(model.Event{Type: model.EventSessionUpdate, Data: []byte(strings.ReplaceAll(m.Params.Raw, "\r", " "))})
	}
}

// publishCommands leaves out the text of every skill, which Qwen Code attaches to its command lists.
func (s *Session) publishCommands() {
	commands := s.Commands()
	update := acp.NewCommandsUpdate(s.id, commands.AvailableCommands, commands.AvailableSkills)
	s.Events.Publish(model.Event{Type: model.EventSessionUpdate, Data: events.Encode(update)})
}

// Prompt queues a turn. Its end is published as turn_complete or turn_error.
func (s *Session) Prompt(prompt json.RawMessage, clientID string) (model.PromptAccepted, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.prompts >= maxQueuedPrompts {
		return model.PromptAccepted{}, model.Errorf(model.ErrLimitReached, "the session has its limit of %d waiting prompts", maxQueuedPrompts)
	}
	accepted := model.PromptAccepted{PromptID: uuid.NewString(), LastEventID: s.Events.LastID()}
	previous, done, cancels := s.lastTurn, make(chan struct{}), s.cancels
	s.prompts, s.lastTurn = s.prompts+1, done
	go func() {
		defer close(done)
		if previous != nil {
			<-previous
		}
		stopReason, err := s.runTurn(prompt, cancels)
		s.mu.Lock()
		s.prompts, s.cancelling = s.prompts-1, false
		s.mu.Unlock()
		if err != nil {
			s.publish(model.EventTurnError, clientID, model.SessionEvent{PromptID: accepted.PromptID, Message: err.Error()})
		} else {
			s.publish(model.EventTurnComplete, clientID, model.SessionEvent{PromptID: accepted.PromptID, StopReason: stopReason})
		}
	}()
	return accepted, nil
}

// runTurn sends a prompt, unless the session was cancelled while it waited.
func (s *Session) runTurn(prompt json.RawMessage, cancelsWhenQueued int) (stopReason string, err error) {
	sending, cancel := context.WithTimeout(context.Background(), s.child.workspace.Deadline)
	defer cancel()
	s.mu.Lock()
	if s.cancels != cancelsWhenQueued {
		s.mu.Unlock()
		return "cancelled", nil
	}
	// Sent under the lock, so that a cancel cannot overtake it.
	wait := acp.Begin(sending, s.roster.conn, acp.MethodPrompt, acp.PromptParams{SessionID: s.id, Prompt: prompt})
	s.mu.Unlock()
	result, err := wait(context.Background())
	return result.Get("stopReason").Str, err
}

// Cancel stops the turn and those queued, and withdraws open requests for permission.
func (s *Session) Cancel(ctx context.Context) error {
	s.mu.Lock()
	s.cancels, s.cancelling = s.cancels+1, s.prompts > 0
	open := slices.Collect(maps.Keys(s.permissions))
	s.mu.Unlock()
	err := acp.Notify(ctx, s.roster.conn, acp.MethodCancel, acp.SessionRef{SessionID: s.id})
	for _, requestID := range open {
		_ = s.Answer(ctx, requestID, withdrawn) // someone else was first
	}
	return err
}

func (s *Session) askPermission(m acp.Message) {
	if !gjson.Valid(m.Params.Raw) {
		return
	}
	requestID := uuid.NewString()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cancelling {
		// The request crossed our cancel. The reply is not made in line, or it could stop our reading.
		go acp.Reply(context.Background(), s.roster.conn, m, model.PermissionAnswer{Outcome: withdrawn}) //nolint:errcheck // the agent has gone
		return
	}
	s.permissions[requestID] = m
	s.publish(model.EventPermissionRequest, "", model.SessionEvent{
		RequestID: requestID, ToolCall: []byte(m.Params.Get("toolCall").Raw), Options: []byte(m.Params.Get("options").Raw),
	})
}

// Asks reports whether a request for permission is open in this session.
func (s *Session) Asks(requestID string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, open := s.permissions[requestID]
	return open
}

// Answer settles a request for permission. The first answer counts.
func (s *Session) Answer(ctx context.Context, requestID string, outcome model.PermissionOutcome) error {
	s.mu.Lock()
	request, open := s.permissions[requestID]
	valid := outcome.Outcome == "cancelled" || outcome.Outcome == "selected" &&
		slices.ContainsFunc(request.Params.Get("options.#.optionId").Array(), func(id gjson.Result) bool { return id.Str == outcome.OptionID })
	if valid {
		delete(s.permissions, requestID)
	}
	s.mu.Unlock()
	switch {
	case !open:
		return model.Errorf(model.ErrNotFound, "no request for permission has the id %q", requestID)
	case !valid:
		return model.Errorf(model.ErrInvalidRequest, `the outcome must be "cancelled", or "selected" with one of the request's options`)
	}
	s.publish(model.EventPermissionResolved, "", model.SessionEvent{RequestID: requestID, Outcome: &outcome})
	return acp.Reply(ctx, s.roster.conn, request, model.PermissionAnswer{Outcome: outcome})
}

// Close ends the session, whether or not its agent answers.
func (s *Session) Close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, s.child.workspace.Deadline)
	defer cancel()
	err := s.Cancel(ctx)
	if err == nil && s.roster.canClose {
		_, err = acp.Call(ctx, s.roster.conn, acp.MethodClose, acp.SessionRef{SessionID: s.id})
	}
	if err != nil || !s.roster.canClose {
		s.roster.noteAbandoned()
	}
	s.child.forget(s)
	s.end(model.EventSessionClosed, "client_close")
}

func (s *Session) end(kind model.EventType, reason string) {
	s.publish(kind, "", model.SessionEvent{Reason: reason})
	s.Events.Close()
}
