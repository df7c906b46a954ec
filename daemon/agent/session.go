package agent

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/skillpanel/skillpanel/daemon/acp"
	"github.com/skillpanel/skillpanel/daemon/catalog"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore"
)

type session struct {
	id         string
	conn       *acp.Conn
	store      *settingsstore.Store
	scanner    *catalog.Scanner
	loaded     atomic.Pointer[skills]
	cancelTurn context.CancelFunc
}

// skills is what a session knows since its last reload.
type skills struct {
	settings model.Settings
	catalog  *model.Catalog
}

func (s *skills) on(skill *model.Skill) bool { return s.settings.StateOf(skill).On() }

func newSession(id string, env settingsstore.Env, cwd string, conn *acp.Conn) (*session, error) {
	store, err := settingsstore.Open(env, cwd)
	if err != nil {
		return nil, err
	}
	return &session{id: id, conn: conn, store: store, scanner: catalog.NewScanner(env, store, nil), cancelTurn: func() {}}, nil
}

func (s *session) reload(rescan bool) error {
	snapshot := s.store.Read()
	if err := snapshot.CheckUnderstood(); err != nil {
		return err
	}
	next := &skills{settings: snapshot.Settings}
	if rescan {
		next.catalog = s.scanner.Current(snapshot)
	} else {
		next.catalog = s.loaded.Load().catalog
	}
	s.loaded.Store(next)
	return nil
}

type command struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Input       struct {
		Hint string `json:"hint"`
	} `json:"input"`
}

// pushCommands is the first consumer: what the user can invoke.
func (s *session) pushCommands(ctx context.Context) error {
	loaded := s.loaded.Load()
	commands, names := []command{}, []string{}
	for _, skill := range loaded.catalog.Skills {
		if !loaded.on(skill) {
			continue
		}
		names = append(names, skill.Name)
		if skill.UserInvocable {
			c := command{Name: skill.Name, Description: skill.Description}
			c.Input.Hint = skill.ArgumentHint
			commands = append(commands, c)
		}
	}
	return acp.Notify(ctx, s.conn, acp.MethodUpdate, acp.NewCommandsUpdate(s.id, commands, names))
}

// listing is the second consumer: what a model would be shown.
func (s *session) listing() string {
	loaded := s.loaded.Load()
	var out strings.Builder
	out.WriteString("This agent runs no model. Type /NAME to use a skill, or \"use NAME\" to act as the model.\nA model would see these skills:\n")
	for _, skill := range loaded.catalog.Skills {
		if loaded.on(skill) && skill.ModelInvocable {
			fmt.Fprintf(&out, "- %s: %s\n", skill.Name, model.Printable(skill.Description))
		}
	}
	return out.String()
}

// use is the third consumer: the check at the moment of use.
func (s *session) use(name, arguments string, byModel bool) (reply string, used bool) {
	loaded := s.loaded.Load()
	skill, err := loaded.catalog.Lookup(name)
	switch {
	case err != nil:
		return "Refused: " + err.Error(), false
	case !loaded.on(skill):
		return fmt.Sprintf("Refused: the skill %s is disabled.", skill.Name), false
	case byModel && !skill.ModelInvocable:
		return fmt.Sprintf("Refused: only the user may use the skill %s.", skill.Name), false
	case !byModel && !skill.UserInvocable:
		return fmt.Sprintf("Refused: only the model may use the skill %s.", skill.Name), false
	}
	text, err := catalog.ReadText(skill)
	if err != nil {
		return "Refused: " + err.Error(), false
	}
	return strings.TrimSpace(text.Body + "\n\n" + arguments), true
}

type chunkUpdate struct {
	Kind    string `json:"sessionUpdate"`
	Content struct {
		Type string `json:"type"`
		Text string `json:"text"`
	} `json:"content"`
}

type promptResult struct {
	StopReason string `json:"stopReason"`
}

func (s *session) prompt(turn context.Context, m acp.Message) error {
	text := strings.TrimSpace(m.Params.Get(`prompt.#(type=="text").text`).Str)
	first, rest := cutWord(text)
	var reply string
	var used, cancelled bool
	switch name, isCommand := strings.CutPrefix(first, "/"); {
	case isCommand:
		reply, used = s.use(name, rest, false)
	case first == "use" && rest != "":
		name, arguments := cutWord(rest)
		outcome := s.askPermission(turn, name)
		if reply, cancelled = "Refused: permission was not given.", outcome.Outcome != "selected"; outcome.OptionID == "allow" {
			reply, used = s.use(name, arguments, true)
		}
	default:
		reply, used = s.listing(), true
	}

	ctx := context.WithoutCancel(turn) // a cancelled turn is still answered
	if cancelled {
		return acp.Reply(ctx, s.conn, m, promptResult{"cancelled"})
	}
	chunk := chunkUpdate{Kind: "agent_message_chunk"}
	chunk.Content.Type, chunk.Content.Text = "text", reply
	if err := acp.Notify(ctx, s.conn, acp.MethodUpdate, acp.SessionUpdate[chunkUpdate]{SessionID: s.id, Update: chunk}); err != nil {
		return err
	}
	if !used {
		return acp.Reply(ctx, s.conn, m, promptResult{"refusal"})
	}
	return acp.Reply(ctx, s.conn, m, promptResult{"end_turn"})
}

func cutWord(text string) (word, rest string) {
	if i := strings.IndexAny(text, " \t\n"); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

type permissionParams struct {
	SessionID string `json:"sessionId"`
	ToolCall  struct {
		ID    string `json:"toolCallId"`
		Title string `json:"title"`
	} `json:"toolCall"`
	Options []permissionOption `json:"options"`
}

type permissionOption struct {
	ID   string `json:"optionId"`
	Name string `json:"name"`
	Kind string `json:"kind"`
}

// askPermission gives an empty outcome if the turn is cancelled or the client has gone.
func (s *session) askPermission(turn context.Context, skill string) model.PermissionOutcome {
	params := permissionParams{SessionID: s.id, Options: []permissionOption{{"allow", "Allow", "allow_once"}, {"reject", "Reject", "reject_once"}}}
	params.ToolCall.ID, params.ToolCall.Title = uuid.NewString(), "Use the skill "+skill
	result, _ := acp.Call(turn, s.conn, acp.MethodPermission, params)
	return model.PermissionOutcome{Outcome: result.Get("outcome.outcome").Str, OptionID: result.Get("outcome.optionId").Str}
}
