package ui

import "time"

// notice is the event line.
type notice struct {
	at     time.Time
	text   string
	failed bool
	// report is the long form of the last change or failure.
	report []string
}

func (p *panel) say(text string) {
	p.notice.at, p.notice.text, p.notice.failed = time.Now(), text, false
}

func (p *panel) fail(text string) {
	p.notice = notice{time.Now(), text, true, []string{text}}
}
