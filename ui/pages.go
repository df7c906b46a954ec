package ui

import (
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/skillpanel/skillpanel/model"
)

// page is a text that takes the list's place until esc.
type page struct {
	pager
	title string
}

const sessionsTitle = "Sessions"

func (p *panel) show(title string, paragraphs []paragraph) {
	p.mode, p.page = modePage, page{title: title}
	p.page.set(paragraphs)
}

// KeyHelp is one key as the help and the docs list it.
type KeyHelp struct{ Section, Keys, Does string }

// Keys lists the panel's keys.
func Keys() []KeyHelp {
	var keys []KeyHelp
	for _, s := range sections {
		for _, b := range s.bindings {
			if help := b.Help(); help.Desc != "" {
				keys = append(keys, KeyHelp{s.title, help.Key, help.Desc})
			}
		}
	}
	return keys
}

func (p *panel) showHelp() {
	var out []paragraph
	section := ""
	for _, k := range Keys() {
		if k.Section != section {
			section, out = k.Section, append(out, paragraph{}, paragraph{heading, k.Section})
		}
		out = append(out, paragraph{plain, fmt.Sprintf("  %-7s%s", k.Keys, k.Does)})
	}
	p.show("Help", append(out[1:],
		paragraph{}, paragraph{heading, "Filter"},
		paragraph{plain, "  Every word must match: fuzzily in the name, or as typed in the description.\n" +
			"  'go matches only the whole word.\n  is:on  is:off  is:locked  is:broken  is:marked  level:user"},
		paragraph{}, paragraph{heading, "Rows"},
		paragraph{plain, "  [x] on   [ ] off   [~] being saved   [!] will not load   [?] not installed\n" +
			"  ◆ marked   ≈ tokens in every request while the skill is on"}))
}

func (p *panel) showDoctor() tea.Cmd {
	return ask(p, p.client.Doctor, orFail(p, func(diagnosis model.Diagnosis) tea.Cmd {
		out := []paragraph{{bold, diagnosis.Summary()}}
		for _, finding := range diagnosis.Findings {
			style := special
			if finding.Severity == model.Broken {
				style = bad
			}
			out = append(out, paragraph{}, paragraph{style, p.shorten(string(finding.Severity) + ": " + finding.Cause)})
			for _, line := range finding.Details() {
				out = append(out, paragraph{plain, "  " + p.shorten(line)})
			}
		}
		p.show("Doctor", out)
		return nil
	}))
}

func (p *panel) showHistory() tea.Cmd {
	return ask(p, p.client.History, orFail(p, func(history model.History) tea.Cmd {
		const shown = 500
		var out []paragraph
		for _, change := range history.Changes[:min(len(history.Changes), shown)] {
			out = append(out, paragraph{plain, change.Line()})
		}
		if out == nil {
			out = []paragraph{{plain, "No change has been made here yet."}}
		}
		p.show("History", out)
		return nil
	}))
}

func (p *panel) showReport() {
	out := []paragraph{{plain, "No change has been asked for yet."}}
	if len(p.notice.report) > 0 {
		out = nil
	}
	for _, line := range p.notice.report {
		out = append(out, paragraph{plain, p.shorten(line)})
	}
	p.show("Last result", out)
}

func (p *panel) showSessions() { p.show(sessionsTitle, p.sessionParagraphs()) }

func (p *panel) sessionParagraphs() []paragraph {
	var out []paragraph
	for _, s := range p.sessions.Sessions {
		symbol, style := sessionLook(s.State)
		out = append(out, paragraph{bold, s.Where + "  " + s.ID}, paragraph{style, "  " + symbol + " " + s.Describe()})
	}
	if out == nil {
		out = []paragraph{{plain, "No agent is running in this workspace. One that starts later reads the settings as they are then."}}
	}
	return out
}
