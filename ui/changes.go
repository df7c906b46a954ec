package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/skillpanel/skillpanel/model"
)

// job is one request that changes settings.
type job struct {
	request model.ApplyRequest
	// call replaces the request, for undo and profiles.
	call func(context.Context) (model.ApplyReply, error)
	// describe puts what changed in words.
	describe func([]model.SkillChange) string
	marks    []string // to clear once it has applied
	merges   bool     // later single toggles may join it while it waits

	// confirmedBy is the number of the first list that will show its outcome.
	confirmedBy int
}

// changeQueue sends one job at a time, so that the last key pressed has the last word.
type changeQueue struct {
	waiting []*job
	sent    *job
	landed  []*job // answered, but not yet in the list on screen
	pending map[string]bool

	refused      model.ApplyRequest // what ! would declare
	lastMutation string
	muted        bool
}

func (q *changeQueue) busy() bool { return q.sent != nil }

// settle ends the pending state of the jobs that a list now shows.
func (q *changeQueue) settle(listNumber int) {
	q.landed = slices.DeleteFunc(q.landed, func(j *job) bool { return j.confirmedBy <= listNumber })
	q.recount()
}

func (q *changeQueue) recount() {
	q.pending = map[string]bool{}
	for _, j := range slices.Concat(q.landed, []*job{q.sent}, q.waiting) {
		if j == nil {
			continue
		}
		for i, name := range slices.Concat(j.request.Enable, j.request.Disable) {
			q.pending[name] = i < len(j.request.Enable)
		}
	}
}

func (p *panel) submit(j *job) tea.Cmd {
	q := &p.changes
	if q.muted {
		return nil
	}
	if last := len(q.waiting) - 1; j.merges && last >= 0 && q.waiting[last].merges {
		// Holding a key down must not queue a write for every repeat.
		merged, name := &q.waiting[last].request, slices.Concat(j.request.Enable, j.request.Disable)[0]
		same := func(other string) bool { return model.Key(other) == model.Key(name) }
		merged.Enable = append(slices.DeleteFunc(merged.Enable, same), j.request.Enable...)
		merged.Disable = append(slices.DeleteFunc(merged.Disable, same), j.request.Disable...)
	} else {
		q.waiting = append(q.waiting, j)
	}
	return p.sendNext()
}

func (p *panel) sendNext() tea.Cmd {
	q := &p.changes
	defer q.recount()
	if q.sent != nil || len(q.waiting) == 0 {
		return nil
	}
	j, began := q.waiting[0], time.Now()
	q.sent, q.waiting = j, q.waiting[1:]
	if j.call == nil {
		j.call = func(ctx context.Context) (model.ApplyReply, error) { return p.client.Apply(ctx, j.request) }
	}
	return ask(p, j.call, func(reply model.ApplyReply, err error) tea.Cmd {
		if q.sent, q.refused = nil, (model.ApplyRequest{}); err != nil {
			p.quitting = false // the user must see this
			p.fail(outcomeOf(err) + ": " + err.Error())
		} else {
			j.confirmedBy, q.landed, q.lastMutation = p.feed.list.started+1, append(q.landed, j), reply.MutationID
			p.report(j, reply, time.Since(began))
		}
		return tea.Batch(p.loadList(), p.sendNext())
	})
}

// outcomeOf is sure only of a refusal that comes before the write.
func outcomeOf(err error) string {
	if _, refused := errors.AsType[*model.Error](err); refused && !errors.Is(err, model.ErrGenerationClosed) {
		return "not changed"
	}
	return "perhaps not saved"
}

// report says what a job did, and what it skipped.
func (p *panel) report(j *job, reply model.ApplyReply, took time.Duration) {
	for _, id := range j.marks {
		delete(p.table.marks, id)
	}
	p.table.count()

	changed := reply.Changed()
	text := j.describe(changed)
	if reply.MutationID != "" {
		text += " · " + reply.String()
	}
	if reply.SessionsRefreshed > 0 {
		text += " in " + model.Millis(float64(took.Microseconds())/1000)
	}
	report := []string{text}
	report = append(report, reply.SessionErrors...)
	enabling := make(map[string]bool, len(j.request.Enable))
	for _, name := range j.request.Enable {
		enabling[name] = true
	}
	for _, skipped := range reply.Errors {
		report = append(report, "skipped: "+skipped.Message)
		if refused := &p.changes.refused; enabling[skipped.SkillName] {
			refused.Enable = append(refused.Enable, skipped.SkillName)
		} else if len(j.request.Disable) > 0 {
			refused.Disable = append(refused.Disable, skipped.SkillName)
		}
	}
	switch {
	case reply.Warning != "":
		text, report = text+" · "+reply.Warning, append(report, reply.Warning)
	case len(reply.Errors) == 1 && len(reply.Results) == 0:
		text = reply.Errors[0].Message
	case len(reply.Errors) > 0:
		text += " · " + describeSkipped(reply.Errors)
	}
	p.notice = notice{time.Now(), text, len(report) > 1, append(report, changeLines(changed)...)}
}

func describeSkipped(skipped []*model.Error) string {
	const named = 2
	var parts []string
	for _, err := range skipped[:min(len(skipped), named)] {
		parts = append(parts, fmt.Sprintf("%s (%s)", err.SkillName, cmp.Or(refusalWords[err.Reason], "not installed")))
	}
	if len(skipped) > named {
		parts = append(parts, fmt.Sprintf("%d more", len(skipped)-named))
	}
	return "skipped " + strings.Join(parts, ", ")
}

var refusalWords = map[model.RefusalReason]string{
	model.RefusedLocked: "locked", model.RefusedNotUserInvocable: "model only", model.RefusedInactiveExtension: "extension off",
}

func changeLines(changes []model.SkillChange) []string {
	lines := make([]string, len(changes))
	for i, change := range changes {
		if lines[i] = "- " + change.Name; change.Enabled {
			lines[i] = "+ " + change.Name
		}
	}
	return lines
}

func validated(enabled bool, names ...string) *job {
	request := model.Toggling(enabled, names...)
	request.Validate, request.SkipRefused = true, true
	return &job{request: request, describe: model.DescribeChanges}
}

func (p *panel) toggleCurrent() tea.Cmd {
	r := p.table.current()
	if r == nil || !p.isSkill(r) {
		return nil
	}
	on, pending := p.changes.pending[r.name]
	if !pending {
		on = r.on()
	}
	j := validated(!on, r.name)
	j.merges, p.table.query.toggled[r.id] = true, true
	return p.submit(j)
}

// isSkill reports whether a row can be asked to change, and says why if not.
func (p *panel) isSkill(r *row) bool {
	switch {
	case r.problem != nil:
		p.fail(r.name + " will not load: " + r.problem.String())
	case r.entry != nil:
		p.fail(r.name + " is not installed; x removes its entry")
	}
	return r.skill != nil
}

// setChosen turns the marked rows, or the current one, on or off. With only, it
// also turns off all others.
func (p *panel) setChosen(enabled, only bool) tea.Cmd {
	rows := p.table.chosen()
	if only && len(p.table.marks) == 0 {
		p.fail("mark the skills to keep first, with tab")
		return nil
	}
	if len(rows) == 0 || len(rows) == 1 && !p.isSkill(rows[0]) {
		return nil
	}
	var names, marks []string
	for _, r := range rows {
		marks = append(marks, r.id)
		_, pending := p.changes.pending[r.name]
		// A row that is as asked already stays out, so that the count given beforehand holds.
		if r.skill == nil || !r.skill.Toggleable || r.on() != enabled || pending || only || len(rows) == 1 {
			names = append(names, r.name)
		}
	}
	j := validated(enabled, names...)
	j.marks, j.request.Only = marks, only
	if len(names) == 0 {
		p.report(j, model.ApplyReply{}, 0)
		return nil
	}
	return p.submit(j)
}

func (p *panel) forgetChosen() tea.Cmd {
	j := &job{describe: model.ChangeForgotten.Describe}
	for _, r := range p.table.chosen() {
		if r.entry != nil {
			j.request.Forget, j.marks = append(j.request.Forget, r.name), append(j.marks, r.id)
		}
	}
	if len(j.marks) == 0 {
		p.fail(`x removes only the entries shown as "not installed"`)
		return nil
	}
	return p.submit(j)
}

func (p *panel) declareRefused() tea.Cmd {
	request := p.changes.refused
	if len(request.Enable)+len(request.Disable) == 0 {
		p.fail("no change has just been refused")
		return nil
	}
	return p.submit(&job{request: request, describe: model.ChangeDeclared.Describe})
}

func (p *panel) undo() tea.Cmd {
	return p.submit(&job{
		call:     func(ctx context.Context) (model.ApplyReply, error) { return p.client.Undo(ctx, false) },
		describe: model.DescribeUndo,
	})
}
