package ui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillpanel/skillpanel/model"
)

// row is a skill, a skill that will not load, or an entry for one that is not installed.
type row struct {
	id      string // stays the same through updates; for a skill, its name
	name    string
	skill   *model.SkillRow
	problem *model.Problem
	entry   *model.Entry

	rank                    int // how well it matches the filter; lower is better
	foldedName, foldedWords string
}

func (r *row) level() string {
	switch {
	case r.skill != nil:
		return string(r.skill.Level)
	case r.problem != nil:
		return string(r.problem.Level)
	}
	return ""
}

func (r *row) tokens() int {
	if r.skill == nil {
		return -1
	}
	return r.skill.Tokens
}

func (r *row) on() bool { return r.skill != nil && r.skill.On() }

func (r *row) badges() string {
	switch {
	case r.problem != nil:
		return "will not load"
	case r.entry != nil:
		return "not installed"
	}
	return strings.Join(r.skill.Badges(), ", ")
}

func (r *row) words() string {
	switch {
	case r.problem != nil:
		return r.problem.Cause
	case r.entry != nil:
		return "listed in " + r.entry.List.Setting()
	}
	return r.skill.Description
}

// order is how rows are sorted.
type order int

const (
	byLevel order = iota // as the daemon sends them, or by match while filtering
	byName
	byCost
	byState
	orders
)

var orderNames = [orders]string{"level", "name", "cost", "state"}

// table is the rows, and the user's place and marks among them.
type table struct {
	list    *model.SkillList
	summary string
	banners []model.Problem
	// broken counts the skills that will not load, toggleableOn those that E could turn off.
	broken, toggleableOn int

	rows  []row
	shown []*row
	query query
	order order
	// nameWidth fits most names.
	nameWidth int

	cursor, top int
	marks       map[string]bool
	anchor      string // where a range began
	tally       tally
}

// tally is what the marked rows add up to.
type tally struct{ hidden, toDisable, toEnable, saves, costs int }

func (t *table) setList(list *model.SkillList) {
	t.list, t.summary, t.banners, t.broken, t.toggleableOn = list, list.Summary(), banners(list), 0, 0
	rows := make([]row, 0, len(list.Skills)+len(list.Errors)+len(list.Orphans))
	for i := range list.Skills {
		rows = append(rows, row{id: list.Skills[i].Name, name: list.Skills[i].Name, skill: &list.Skills[i]})
		if list.Skills[i].Toggleable && list.Skills[i].On() {
			t.toggleableOn++
		}
	}
	for i, problem := range list.Errors {
		if problem.Kind == model.ProblemSkill {
			rows = append(rows, row{id: "problem " + problem.Path, name: problem.Name, problem: &list.Errors[i]})
			t.broken++
		}
	}
	listed := map[string]bool{}
	for i, entry := range list.Orphans {
		if key := model.Key(entry.Text); key != "" && !listed[key] {
			listed[key] = true
			rows = append(rows, row{id: "entry " + key, name: entry.Text, entry: &list.Orphans[i]})
		}
	}
	t.rows, t.nameWidth = rows, usualNameWidth(rows)
	t.arrange()
}

// usualNameWidth leaves out the longest twentieth, so that one long name does not
// push every description off the screen.
func usualNameWidth(rows []row) int {
	const narrowest, alwaysWhole, widest = 12, 24, 48
	var counts [widest + 1]int
	for i := range rows {
		counts[min(len(rows[i].name), widest)]++
	}
	width := widest
	for longer := counts[width]; width > narrowest && (longer == 0 || width > alwaysWhole && longer <= len(rows)/20); longer += counts[width] {
		width--
	}
	return width
}

// arrange filters and sorts, and keeps the cursor on its skill.
func (t *table) arrange() {
	current := t.current()
	t.shown = t.query.filter(t.rows)
	switch {
	case t.order == byName:
		slices.SortStableFunc(t.shown, func(a, b *row) int { return model.CompareNames(a.name, b.name) })
	case t.order == byCost:
		slices.SortStableFunc(t.shown, func(a, b *row) int { return b.tokens() - a.tokens() })
	case t.order == byState:
		t.shown = slices.Concat(
			slices.DeleteFunc(slices.Clone(t.shown), func(r *row) bool { return !r.on() }),
			slices.DeleteFunc(t.shown, (*row).on))
	case len(t.query.terms) > 0:
		slices.SortStableFunc(t.shown, func(a, b *row) int { return cmp.Compare(a.rank, b.rank) })
	}
	if current != nil {
		if i := t.indexOf(current.id); i >= 0 {
			t.cursor = i
		}
	}
	t.move(0)
	t.count()
}

func (t *table) indexOf(id string) int {
	return slices.IndexFunc(t.shown, func(r *row) bool { return r.id == id })
}

// current returns the row under the cursor, or nil.
func (t *table) current() *row {
	if t.cursor >= len(t.shown) {
		return nil
	}
	return t.shown[t.cursor]
}

func (t *table) move(by int) { t.cursor = max(min(t.cursor+by, len(t.shown)-1), 0) }

// scroll keeps the cursor within a window of this many rows.
func (t *table) scroll(height int) {
	t.top = max(min(t.top, t.cursor, len(t.shown)-height), t.cursor-height+1, 0)
}

func (t *table) mark(rows []*row, marked bool) {
	for _, r := range rows {
		if marked && r.problem == nil {
			t.marks[r.id] = true
		} else {
			delete(t.marks, r.id)
		}
	}
	t.count()
}

// markAll marks every shown row or, if all are marked, unmarks them.
func (t *table) markAll() {
	t.mark(t.shown, slices.ContainsFunc(t.shown, func(r *row) bool { return r.problem == nil && !t.marks[r.id] }))
}

// span is the rows from the anchor to the cursor, empty if no range is open.
func (t *table) span() (from, to int) {
	if t.anchor == "" {
		return 0, 0
	}
	anchor := t.indexOf(t.anchor)
	if anchor < 0 {
		return 0, 0
	}
	return min(anchor, t.cursor), max(anchor, t.cursor) + 1
}

// closeRange turns an open range into marks.
func (t *table) closeRange() {
	from, to := t.span()
	t.anchor = ""
	t.mark(t.shown[from:to], true)
}

// chosen returns the marked rows, hidden ones too, or else the current one.
func (t *table) chosen() []*row {
	t.closeRange()
	if len(t.marks) == 0 && t.current() != nil {
		return []*row{t.current()}
	}
	return t.marked()
}

func (t *table) marked() []*row {
	rows := make([]*row, 0, len(t.marks))
	for i := 0; i < len(t.rows) && len(rows) < len(t.marks); i++ {
		if t.marks[t.rows[i].id] {
			rows = append(rows, &t.rows[i])
		}
	}
	return rows
}

// count tallies the marks, and drops those whose rows have gone.
func (t *table) count() {
	marked := t.marked()
	if len(marked) < len(t.marks) {
		clear(t.marks)
		for _, r := range marked {
			t.marks[r.id] = true
		}
	}
	t.tally = tally{}
	for _, r := range marked {
		if r.rank == unmatched {
			t.tally.hidden++
		}
		switch {
		case r.skill == nil || !r.skill.Toggleable:
		case r.on():
			t.tally.toDisable++
			t.tally.saves += r.skill.Tokens
		default:
			t.tally.toEnable++
			t.tally.costs += r.skill.Tokens
		}
	}
}
