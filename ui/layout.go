package ui

import (
	"slices"

	"github.com/skillpanel/skillpanel/model"
)

// Sizes at which the layout changes.
const (
	sideBySideWidth = 110
	roomyHeight     = 18
	smallestWidth   = 20
	smallestHeight  = 6
)

// layout is where everything goes at the present size.
type layout struct {
	banner, sessions, notice []string
	bodyTop, bodyHeight      int
	listWidth, sideWidth     int // sideWidth is 0 without a side pane
	briefHeight              int
	showsStatus              bool
}

func (p *panel) showsList() bool { return p.mode == modeList || p.mode == modeFilter }

func (p *panel) showsProfiles() bool {
	return p.mode == modeProfiles || p.mode == modeNaming || p.mode == modeConfirm
}

func (p *panel) layout() layout {
	roomy := p.height >= roomyHeight
	l := layout{listWidth: p.width, banner: p.bannerLines(), notice: p.noticeLines(), showsStatus: p.showsList() && p.hasSelection()}
	bannerRoom, noticeRoom, sessionRoom := 1, 1, 1
	if roomy {
		bannerRoom, noticeRoom, sessionRoom = p.height/6, 3, p.height/8
	}
	l.banner, l.notice = l.banner[:min(len(l.banner), bannerRoom)], l.notice[:min(len(l.notice), noticeRoom)]
	if roomy || len(p.sessions.Sessions) > 0 && p.height > 10 {
		l.sessions = p.sessionLines(sessionRoom)
	}
	switch {
	case p.showsProfiles():
		l.listWidth = min(p.width*2/5, 36)
		l.sideWidth = p.width - l.listWidth - 1
	case p.showsList() && p.width >= sideBySideWidth:
		l.sideWidth = min(p.width*2/5, 90)
		l.listWidth = p.width - l.sideWidth - 1
	case p.showsList() && roomy:
		l.briefHeight = 3
	}
	const header, rules, footer = 1, 2, 1
	l.bodyTop = header + len(l.banner) + 1
	l.bodyHeight = p.height - header - rules - footer - len(l.banner) - len(l.sessions) - len(l.notice) - l.briefHeight
	if l.showsStatus {
		l.bodyHeight--
	}
	l.bodyHeight = max(l.bodyHeight, 1)
	return l
}

// arrange sizes the parts, so that View has only to draw.
func (p *panel) arrange() {
	const margins = 2
	switch l := p.layout(); {
	case p.width < smallestWidth:
	case p.showsList():
		p.table.scroll(l.bodyHeight)
		p.filter.Width = max(p.width/2, 10)
		if l.sideWidth > 0 {
			p.detail.resize(l.sideWidth-margins, l.bodyHeight)
		}
	case p.mode == modeDetail:
		p.detail.resize(p.width-margins, l.bodyHeight)
	case p.mode == modePage:
		if p.page.title == sessionsTitle {
			p.page.set(p.sessionParagraphs())
		}
		p.page.resize(p.width-margins, l.bodyHeight)
	default:
		p.picker.name.Width = p.width / 2
		p.picker.preview.resize(l.sideWidth-margins, l.bodyHeight)
	}
}

// banners is what the user must know before trusting the list, worst first.
func banners(list *model.SkillList) []model.Problem {
	problems := slices.DeleteFunc(slices.Clone(list.Errors), func(p model.Problem) bool { return p.Kind == model.ProblemSkill })
	slices.SortStableFunc(problems, model.WorstFirst)
	return problems[:min(len(problems), 4)]
}
