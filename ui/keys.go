package ui

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"
)

// binding is one line of the table behind the keys, the footer, the help and the docs.
type binding struct {
	key.Binding
	modes []mode
	// hint is its word in the footer; those without one are only in the help.
	hint string
	run  func(*panel) tea.Cmd
}

type section struct {
	title    string
	bindings []binding
}

func bind(modes []mode, keys []string, shown, hint, help string, run func(*panel) tea.Cmd) binding {
	return binding{key.NewBinding(key.WithKeys(keys...), key.WithHelp(shown, help)), modes, hint, run}
}

// does adapts an action that starts nothing.
func does(action func(*panel)) func(*panel) tea.Cmd {
	return func(p *panel) tea.Cmd {
		action(p)
		return nil
	}
}

func moves(lines, pages int) func(*panel) tea.Cmd {
	return func(p *panel) tea.Cmd { return p.move(lines + pages*max(p.layout().bodyHeight-1, 1)) }
}

const far = 1 << 30

var sections []section

// The table is filled in here because the help, one of its actions, reads it.
func init() {
	var (
		list     = []mode{modeList}
		skill    = []mode{modeList, modeDetail}
		picking  = []mode{modeProfiles}
		browsing = []mode{modeList, modeDetail, modePage, modeProfiles}
		anywhere = append(slices.Clone(browsing), modeFilter, modeNaming, modeConfirm)
	)
	on := func(keys ...string) []string { return keys }
	sections = []section{
		{"Change", []binding{
			bind(skill, on(" "), "space", "toggle", "Turn this skill on or off", (*panel).toggleCurrent),
			bind(list, on("tab"), "tab", "mark", "Mark or unmark this row, and move down", does((*panel).markAndMove)),
			bind(list, on("v"), "v", "", "Start a range of marks, or end it", does((*panel).markRange)),
			bind(list, on("a"), "a", "", "Mark all rows that match, or unmark them", does(func(p *panel) { p.table.markAll() })),
			bind(list, on("d"), "d", "disable", "Disable the marked rows, or else this one", func(p *panel) tea.Cmd { return p.setChosen(false, false) }),
			bind(list, on("e"), "e", "enable", "Enable the marked rows, or else this one", func(p *panel) tea.Cmd { return p.setChosen(true, false) }),
			bind(list, on("E"), "E", "", "Enable only the marked rows, and disable the rest", func(p *panel) tea.Cmd { return p.setChosen(true, true) }),
			bind(skill, on("!"), "!", "", "Declare the change that was just refused anyway", (*panel).declareRefused),
			bind(list, on("x"), "x", "", "Remove the entry of a skill that is not installed", (*panel).forgetChosen),
		}},
		{"Find", []binding{
			bind(list, on("/"), "/", "filter", "Filter by name and description", does((*panel).startFilter)),
			bind([]mode{modeFilter}, on("enter"), "enter", "keep filter", "Keep the filter, while typing it", does((*panel).keepFilter)),
			bind([]mode{modeFilter}, on("tab"), "tab", "mark", "Mark the row, while typing a filter", does((*panel).markAndMove)),
			bind(browsing, on("down", "j"), "↓ j", "", "Move down", moves(1, 0)),
			bind(browsing, on("up", "k"), "↑ k", "", "Move up", moves(-1, 0)),
			bind(browsing, on("pgdown", "ctrl+f"), "pgdn", "", "Move down a page", moves(0, 1)),
			bind(browsing, on("pgup", "ctrl+b"), "pgup", "", "Move up a page", moves(0, -1)),
			bind(browsing, on("g", "home"), "g", "", "Go to the top", moves(-far, 0)),
			bind(browsing, on("G", "end"), "G", "", "Go to the bottom", moves(far, 0)),
		}},
		{"Go back", []binding{
			bind(skill, on("u"), "u", "undo", "Undo the last change", (*panel).undo),
			bind(list, on("p"), "p", "profiles", "Open the profiles", (*panel).openProfiles),
			bind(picking, on("enter"), "enter", "use", "Use the profile, in the profiles", (*panel).useProfile),
			bind(picking, on("n"), "n", "save current as…", "Save what is on and off as a profile, in the profiles", does((*panel).startNaming)),
			bind(picking, on("x"), "x", "delete", "Delete the profile, in the profiles", does((*panel).confirmDelete)),
			bind([]mode{modeNaming}, on("enter"), "enter", "save", "", (*panel).saveProfile),
			bind([]mode{modeConfirm}, on("y"), "y", "yes", "", func(p *panel) tea.Cmd { return p.picker.confirmed() }),
			bind([]mode{modeConfirm}, on("n"), "n", "no", "", does((*panel).back)),
		}},
		{"Look closer", []binding{
			bind(list, on("enter"), "enter", "details", "Read this skill, and why it is on or off", (*panel).openDetail),
			bind(list, on("s"), "s", "sort", "Sort by level, name, cost or state", does((*panel).nextOrder)),
			bind(list, on("J"), "J", "", "Scroll the side pane down", does(func(p *panel) { p.detail.scroll(3) })),
			bind(list, on("K"), "K", "", "Scroll the side pane up", does(func(p *panel) { p.detail.scroll(-3) })),
			bind(skill, on("o"), "o", "edit", "Open the skill in $EDITOR", (*panel).editSkill),
			bind(skill, on("O"), "O", "", "Open the settings entry that decides it in $EDITOR", (*panel).editEntry),
			bind(list, on("D"), "D", "doctor", "Show what is broken or odd", (*panel).showDoctor),
			bind(list, on("H"), "H", "", "Show the history", (*panel).showHistory),
			bind(list, on("R"), "R", "", "Show the last result in full", does((*panel).showReport)),
			bind(list, on("S"), "S", "", "Show all live sessions", does((*panel).showSessions)),
			bind([]mode{modeList, modePage}, on("r"), "r", "", "Retry the sessions that are not up to date", (*panel).retrySessions),
		}},
		{"Panel", []binding{
			bind(list, on("m"), "m", "", "Turn the mouse off or on", (*panel).toggleMouse),
			bind(anywhere, on("esc"), "esc", "back", "Back out one level: view, range, filter, marks", does((*panel).back)),
			bind(browsing, on("?"), "?", "help", "Show this help", does((*panel).showHelp)),
			bind(anywhere, on("ctrl+z"), "ctrl+z", "", "Suspend, except on Windows", (*panel).suspend),
			bind(browsing, on("q"), "q", "quit", "Quit, once pending changes are saved", does(func(p *panel) { p.quitting = true })),
		}},
	}
}

// keys undoes Bubble Tea's grouping of keys that arrive together, as they do when
// typed fast or over a slow link.
func (p *panel) keys(msg tea.KeyMsg) tea.Cmd {
	if msg.Paste {
		return p.typeText(msg) // pasted text is never a command
	}
	var cmds []tea.Cmd
	if msg.Alt && (p.mode == modeFilter || p.mode == modeNaming) && editsWords(msg) {
		if key.Matches(msg, textinput.DefaultKeyMap.DeleteWordForward) {
			return nil // the library's version panics on the last character
		}
		return p.typeText(msg)
	}
	// A chord looks just like esc and a key typed fast. It is read that way, but changes no file.
	if msg.Alt {
		p.changes.muted = true
		defer func() { p.changes.muted = false }()
		cmds, msg.Alt = append(cmds, p.key(tea.KeyMsg{Type: tea.KeyEsc})), false
	}
	if msg.Type != tea.KeyRunes {
		return tea.Batch(append(cmds, p.key(msg))...)
	}
	for _, r := range msg.Runes {
		cmds = append(cmds, p.key(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}))
	}
	return tea.Batch(cmds...)
}

func editsWords(msg tea.KeyMsg) bool {
	keys := textinput.DefaultKeyMap
	return key.Matches(msg, keys.WordForward, keys.WordBackward, keys.DeleteWordForward, keys.DeleteWordBackward)
}

func (p *panel) key(msg tea.KeyMsg) tea.Cmd {
	if msg.Type == tea.KeyCtrlC {
		if p.quitting {
			return tea.Quit
		}
		p.quitting = true
		return nil
	}
	if msg.Type == tea.KeyCtrlJ { // what enter gives when typed before the panel has the terminal
		msg.Type = tea.KeyEnter
	}
	for _, s := range sections {
		for _, b := range s.bindings {
			// While a filter is typed, keys that move and are not text still move.
			moving := p.mode == modeFilter && slices.Contains([]tea.KeyType{tea.KeyUp, tea.KeyDown, tea.KeyPgUp, tea.KeyPgDown}, msg.Type)
			if (moving || slices.Contains(b.modes, p.mode)) && key.Matches(msg, b.Binding) {
				return b.run(p)
			}
		}
	}
	return p.typeText(msg)
}

func (p *panel) typeText(msg tea.KeyMsg) (cmd tea.Cmd) {
	switch p.mode {
	case modeFilter:
		before := p.filter.Value()
		if p.filter, cmd = p.filter.Update(msg); p.filter.Value() != before {
			p.table.setFilter(p.filter.Value())
		}
	case modeNaming:
		p.picker.name, cmd = p.picker.name.Update(msg)
	}
	return cmd
}
