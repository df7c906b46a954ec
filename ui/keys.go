package ui

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
)

// binding is one line of the table behind the keys, the footer, the help and the docs.
type binding struct {
	key.Binding
	modes []mode
	// hint is its word in the footer; those without one are only in the help.
	hint string
	run  func(*Panel) tea.Cmd
}

type section struct {
	title    string
	bindings []binding
}

func bind(modes []mode, keys []string, shown, hint, help string, run func(*Panel) tea.Cmd) binding {
	return binding{key.NewBinding(key.WithKeys(keys...), key.WithHelp(shown, help)), modes, hint, run}
}

// does adapts an action that starts nothing.
func does(action func(*Panel)) func(*Panel) tea.Cmd {
	return func(p *Panel) tea.Cmd {
		action(p)
		return nil
	}
}

func moves(lines, pages int) func(*Panel) tea.Cmd {
	return func(p *Panel) tea.Cmd { return p.move(lines + pages*max(p.layout().bodyHeight-1, 1)) }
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
			bind(skill, on(" "), "space", "toggle", "Turn this skill on or off", (*Panel).toggleCurrent),
			bind(list, on("tab"), "tab", "mark", "Mark or unmark this row, and move down", does((*Panel).markAndMove)),
			bind(list, on("v"), "v", "", "Start a range of marks, or end it", does((*Panel).markRange)),
			bind(list, on("a"), "a", "", "Mark all rows that match, or unmark them", does(func(p *Panel) { p.table.markAll() })),
			bind(list, on("d"), "d", "disable", "Disable the marked rows, or else this one", func(p *Panel) tea.Cmd { return p.setChosen(false, false) }),
			bind(list, on("e"), "e", "enable", "Enable the marked rows, or else this one", func(p *Panel) tea.Cmd { return p.setChosen(true, false) }),
			bind(list, on("E"), "E", "", "Enable only the marked rows, and disable the rest", func(p *Panel) tea.Cmd { return p.setChosen(true, true) }),
			bind(skill, on("!"), "!", "", "Declare the change that was just refused anyway", (*Panel).declareRefused),
			bind(list, on("x"), "x", "", "Remove the entry of a skill that is not installed", (*Panel).forgetChosen),
		}},
		{"Find", []binding{
			bind(list, on("/"), "/", "filter", "Filter by name and description", does((*Panel).startFilter)),
			bind([]mode{modeFilter}, on("enter"), "enter", "keep filter", "Keep the filter, while typing it", does((*Panel).keepFilter)),
			bind([]mode{modeFilter}, on("tab"), "tab", "mark", "Mark the row, while typing a filter", does((*Panel).markAndMove)),
			bind(browsing, on("down", "j"), "↓ j", "", "Move down", moves(1, 0)),
			bind(browsing, on("up", "k"), "↑ k", "", "Move up", moves(-1, 0)),
			bind(browsing, on("pgdown", "ctrl+f"), "pgdn", "", "Move down a page", moves(0, 1)),
			bind(browsing, on("pgup", "ctrl+b"), "pgup", "", "Move up a page", moves(0, -1)),
			bind(browsing, on("g", "home"), "g", "", "Go to the top", moves(-far, 0)),
			bind(browsing, on("G", "end"), "G", "", "Go to the bottom", moves(far, 0)),
		}},
		{"Go back", []binding{
			bind(skill, on("u"), "u", "undo", "Undo the last change", (*Panel).undo),
			bind(list, on("p"), "p", "profiles", "Open the profiles", (*Panel).openProfiles),
			bind(picking, on("enter"), "enter", "use", "Use the profile, in the profiles", (*Panel).useProfile),
			bind(picking, on("n"), "n", "save current as…", "Save what is on and off as a profile, in the profiles", does((*Panel).startNaming)),
			bind(picking, on("x"), "x", "delete", "Delete the profile, in the profiles", does((*Panel).confirmDelete)),
			bind([]mode{modeNaming}, on("enter"), "enter", "save", "", (*Panel).saveProfile),
			bind([]mode{modeConfirm}, on("y"), "y", "yes", "", func(p *Panel) tea.Cmd { return p.picker.confirmed() }),
			bind([]mode{modeConfirm}, on("n"), "n", "no", "", does((*Panel).back)),
		}},
		{"Look closer", []binding{
			bind(list, on("enter"), "enter", "details", "Read this skill, and why it is on or off", does((*Panel).openDetail)),
			bind(list, on("s"), "s", "sort", "Sort by level, name, cost or state", does((*Panel).nextOrder)),
			bind(list, on("J"), "J", "", "Scroll the side pane down", does(func(p *Panel) { p.detail.scroll(3) })),
			bind(list, on("K"), "K", "", "Scroll the side pane up", does(func(p *Panel) { p.detail.scroll(-3) })),
			bind(skill, on("o"), "o", "edit", "Open the skill in $EDITOR", (*Panel).editSkill),
			bind(skill, on("O"), "O", "", "Open the settings entry that decides it in $EDITOR", (*Panel).editEntry),
			bind(list, on("D"), "D", "doctor", "Show what is broken or odd", (*Panel).showDoctor),
			bind(list, on("H"), "H", "", "Show the history", (*Panel).showHistory),
			bind(list, on("R"), "R", "", "Show the last result in full", does((*Panel).showReport)),
			bind(list, on("S"), "S", "", "Show all live sessions", does((*Panel).showSessions)),
			bind([]mode{modeList, modePage}, on("r"), "r", "", "Retry the sessions that are not up to date", (*Panel).retrySessions),
		}},
		{"Panel", []binding{
			bind(list, on("m"), "m", "", "Turn the mouse off or on", (*Panel).toggleMouse),
			bind(anywhere, on("esc"), "esc", "back", "Back out one level: view, range, filter, marks", does((*Panel).back)),
			bind(browsing, on("?"), "?", "help", "Show this help", does((*Panel).showHelp)),
			bind(browsing, on("q"), "q", "quit", "Quit, once pending changes are saved", does(func(p *Panel) { p.quitting = true })),
		}},
	}
}

// keys undoes Bubble Tea's grouping of keys that arrive together, as they do when
// typed fast or over a slow link.
func (p *Panel) keys(msg tea.KeyMsg) tea.Cmd {
	if msg.Paste {
		return p.typeText(msg) // pasted text is never a command
	}
	var cmds []tea.Cmd
	if msg.Alt {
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

func (p *Panel) key(msg tea.KeyMsg) tea.Cmd {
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

func (p *Panel) typeText(msg tea.KeyMsg) (cmd tea.Cmd) {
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
