package sessions

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/skillpanel/skillpanel/daemon/acp"
	"github.com/skillpanel/skillpanel/model"
)

// roster is the sessions of one running agent, and what each last said it offers.
type roster struct {
	conn     *acp.Conn
	canClose bool // set before the first session opens

	mu   sync.Mutex
	open []rosterEntry
	// An agent may list a session's commands before it answers the request that opens it.
	offers map[string]*offer
	// abandoned is whether the agent still holds a session that we have dropped.
	abandoned bool
}

type rosterEntry struct{ id, root string }

type offer struct {
	model.Offer
	commands json.RawMessage
}

func newRoster(conn *acp.Conn) *roster { return &roster{conn: conn, offers: map[string]*offer{}} }

// readOffer takes the skills from an agent's list of them, if it sends one, and
// from its commands, less those that it marks as not skills.
func readOffer(commands gjson.Result, skills []string) *offer {
	o := &offer{model.Offer{Skills: make(map[string]bool, len(skills)), Complete: skills != nil}, []byte(commands.Raw)}
	for _, name := range skills {
		o.Skills[name] = true
	}
	commands.ForEach(func(_, command gjson.Result) bool {
		if name := command.Get("name").Str; !o.Skills[name] && command.Get("_meta.isSkill").Type != gjson.False {
			o.Skills[strings.Clone(name)] = true
		}
		return true
	})
	return o
}

// observe notes a command update, and returns the folder of its session if that is open.
func (r *roster) observe(m acp.Message) (root string) {
	if m.Method != acp.MethodUpdate || m.Params.Get("update.sessionUpdate").Str != acp.UpdateCommands {
		return ""
	}
	var skills []string
	if listed := m.Params.Get("update._meta.availableSkills"); listed.IsArray() {
		_ = json.Unmarshal([]byte(listed.Raw), &skills) // what is not a name offers nothing
	}
	// Clones let go of the message, which can be megabytes.
	id, offered := strings.Clone(m.Params.Get("sessionId").Str), readOffer(m.Params.Get("update.availableCommands"), skills)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.offers[id] = offered
	return r.rootOf(id)
}

func (r *roster) rootOf(id string) string {
	if i := slices.IndexFunc(r.open, func(e rosterEntry) bool { return e.id == id }); i >= 0 {
		return r.open[i].root
	}
	return ""
}

func (r *roster) add(id, root string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.open = append(slices.DeleteFunc(r.open, func(e rosterEntry) bool { return e.id == id }), rosterEntry{strings.Clone(id), root})
}

// remove forgets a session and returns its folder.
func (r *roster) remove(id string) (root string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	root = r.rootOf(id)
	r.open = slices.DeleteFunc(r.open, func(e rosterEntry) bool { return e.id == id })
	delete(r.offers, id)
	return root
}

func (r *roster) noteAbandoned() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.abandoned = true
}

// in returns the sessions in a folder, and whether the agent has no others.
func (r *roster) in(root string) (ids []string, all bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, entry := range r.open {
		if entry.root == root {
			ids = append(ids, entry.id)
		}
	}
	return ids, len(ids) == len(r.open) && !r.abandoned
}

func (r *roster) offerOf(id string) *offer {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.offers[id]
}
