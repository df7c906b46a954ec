package ui

import (
	tea "github.com/charmbracelet/bubbletea"
)

// move moves whatever the mode shows.
func (p *panel) move(by int) tea.Cmd {
	switch p.mode {
	case modeList, modeFilter:
		p.table.move(by)
	case modeDetail:
		p.detail.scroll(by)
	case modePage:
		p.page.scroll(by)
	case modeProfiles:
		return p.pickProfile(p.picker.cursor + by)
	}
	return nil
}

func (p *panel) back() {
	switch t := &p.table; {
	case p.mode == modeNaming || p.mode == modeConfirm:
		p.mode = modeProfiles
	case p.mode != modeList && p.mode != modeFilter:
		p.mode = modeList
	case t.anchor != "" && p.mode == modeList:
		t.anchor = ""
	case p.mode == modeFilter || p.filter.Value() != "":
		p.filter.Reset()
		p.keepFilter()
		t.setFilter("")
	default:
		t.mark(t.marked(), false)
	}
}

func (p *panel) startFilter() {
	p.table.closeRange()
	p.mode = modeFilter
	p.filter.CursorEnd()
	p.filter.Focus()
}

func (p *panel) keepFilter() {
	p.mode = modeList
	p.filter.Blur()
}

func (p *panel) markAndMove() {
	if r := p.table.current(); r != nil {
		p.table.mark([]*row{r}, !p.table.marks[r.id])
		p.table.move(1)
	}
}

func (p *panel) markRange() {
	if t := &p.table; t.anchor != "" {
		t.closeRange()
	} else if r := t.current(); r != nil {
		t.anchor = r.id
	}
}

// nextOrder goes to the top, since the first rows are why one sorts.
func (p *panel) nextOrder() {
	t := &p.table
	t.closeRange()
	t.order = (t.order + 1) % orders
	t.arrange()
	t.cursor = 0
}

func (p *panel) openDetail() tea.Cmd {
	load := p.followCursor()
	if p.table.current() != nil {
		p.mode = modeDetail
	}
	return load
}

func (p *panel) toggleMouse() tea.Cmd {
	if p.options.Mouse = !p.options.Mouse; p.options.Mouse {
		p.say("mouse on")
		return tea.EnableMouseCellMotion
	}
	p.say("mouse off: the terminal selects text again")
	return tea.DisableMouse
}

func (p *panel) mouse(msg tea.MouseMsg) tea.Cmd {
	if msg.Action != tea.MouseActionPress {
		return nil
	}
	l := p.layout()
	overDetail := l.sideWidth > 0 && msg.X > l.listWidth
	switch index := p.table.top + msg.Y - l.bodyTop; {
	case msg.Button == tea.MouseButtonWheelUp || msg.Button == tea.MouseButtonWheelDown:
		by := 3
		if msg.Button == tea.MouseButtonWheelUp {
			by = -by
		}
		if !overDetail {
			return p.move(by)
		}
		p.detail.scroll(by)
	case msg.Button != tea.MouseButtonLeft || !p.showsList() || overDetail:
	case msg.Y >= l.bodyTop && msg.Y < l.bodyTop+l.bodyHeight && index < len(p.table.shown):
		if p.table.cursor = index; msg.X >= checkboxStart && msg.X < checkboxStart+len("[x]") {
			return p.toggleCurrent()
		}
	}
	return nil
}
