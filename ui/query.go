package ui

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sahilm/fuzzy"

	"github.com/skillpanel/skillpanel/model"
)

// How a term matches a row, best first. A row's rank is the sum over the terms.
const (
	wholeName = iota
	wordInName
	startsWordInName
	wordInText
	partOfName
	partOfText
	fuzzyName

	unmatched = -1
)

// query is a parsed filter. A row must meet all of it.
type query struct {
	terms []word
	tests []func(*row) bool
	// toggled rows pass the tests, so that a second space does not hit the next skill.
	toggled map[string]bool
}

type word struct {
	text string
	// wholeWord is asked for with a leading quote, since short terms match almost anything.
	wholeWord bool
}

var stateTests = map[string]func(*table, *row) bool{
	"on":     func(_ *table, r *row) bool { return r.on() },
	"off":    func(_ *table, r *row) bool { return r.skill != nil && !r.on() },
	"locked": func(_ *table, r *row) bool { return r.skill != nil && r.skill.LockedScope != "" },
	"broken": func(_ *table, r *row) bool { return r.skill == nil },
	"marked": func(t *table, r *row) bool { return t.marks[r.id] },
}

func (t *table) setFilter(text string) {
	t.query = query{toggled: map[string]bool{}}
	for field := range strings.FieldsSeq(strings.ToLower(text)) {
		if state, ok := strings.CutPrefix(field, "is:"); ok {
			// A word that is still being typed matches every state that it could become.
			t.query.tests = append(t.query.tests, func(r *row) bool {
				for name, test := range stateTests {
					if strings.HasPrefix(name, state) && test(t, r) {
						return true
					}
				}
				return false
			})
		} else if level, ok := strings.CutPrefix(field, "level:"); ok {
			t.query.tests = append(t.query.tests, func(r *row) bool { return strings.HasPrefix(r.level(), level) })
		} else if text := strings.Trim(field, "'"); text != "" {
			t.query.terms = append(t.query.terms, word{text, field[0] == '\''})
		}
	}
	t.arrange()
	if len(t.query.terms) > 0 {
		t.cursor = 0 // the best match
	}
}

// filter ranks every row and returns those that match.
func (q query) filter(rows []row) []*row {
	shown := make([]*row, 0, len(rows))
	for i := range rows {
		r := &rows[i]
		if r.rank = unmatched; !slices.ContainsFunc(q.tests, func(test func(*row) bool) bool { return !test(r) }) || q.toggled[r.id] {
			r.rank, shown = 0, append(shown, r)
		}
	}
	for _, t := range q.terms {
		var doubtful rowNames
		for _, r := range shown {
			if rank := t.rank(r); rank != unmatched {
				r.rank += rank
			} else {
				r.rank, doubtful = unmatched, append(doubtful, r)
			}
		}
		if !t.wholeWord {
			for _, match := range fuzzy.FindFromNoSort(t.text, doubtful) {
				doubtful[match.Index].rank = fuzzyName * len(q.terms)
			}
		}
		shown = slices.DeleteFunc(shown, func(r *row) bool { return r.rank == unmatched })
	}
	return shown
}

type rowNames []*row

func (n rowNames) Len() int            { return len(n) }
func (n rowNames) String(i int) string { return n[i].name }

func (t word) rank(r *row) int {
	if r.foldedName == "" {
		r.foldedName, r.foldedWords = strings.ToLower(r.name), strings.ToLower(model.Printable(r.words()))
	}
	inName, nameWord := find(r.foldedName, t.text)
	if nameWord {
		return min(len(r.foldedName)-len(t.text), wordInName)
	}
	if inName >= 0 && !t.wholeWord && (inName == 0 || strings.ContainsRune("-_:.", rune(r.foldedName[inName-1]))) {
		return startsWordInName
	}
	switch inText, textWord := find(r.foldedWords, t.text); {
	case textWord:
		return wordInText
	case inName >= 0 && !t.wholeWord:
		return partOfName
	case inText >= 0 && !t.wholeWord:
		return partOfText
	}
	return unmatched
}

// find returns where part is in text, or -1, preferring a place where it is a whole word.
func find(text, part string) (at int, wholeWord bool) {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
	first := strings.Index(text, part)
	for at = first; at >= 0; {
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at+len(part):])
		if !inWord(before) && !inWord(after) {
			return at, true
		}
		next := strings.Index(text[at+1:], part)
		if next < 0 {
			break
		}
		at += 1 + next
	}
	return first, false
}

// highlights returns which runes of a printable text the terms match.
func (q query) highlights(text string, isName bool) []int {
	var runes []int
	folded := strings.ToLower(text) // it has the same runes in number, though not in bytes
	for _, t := range q.terms {
		if at, wholeWord := find(folded, t.text); at >= 0 && (wholeWord || !t.wholeWord) {
			start := utf8.RuneCountInString(folded[:at])
			for i := range utf8.RuneCountInString(t.text) {
				runes = append(runes, start+i)
			}
		} else if isName && !t.wholeWord {
			for _, match := range fuzzy.FindNoSort(t.text, []string{text}) {
				for _, offset := range match.MatchedIndexes {
					runes = append(runes, utf8.RuneCountInString(text[:offset]))
				}
			}
		}
	}
	return runes
}

// excerpt returns a row's description from a point at which its match shows.
func (q query) excerpt(r *row, width int) string {
	const lead = 6
	if len(q.terms) == 0 || strings.Contains(r.foldedName, q.terms[0].text) {
		return r.words()
	}
	at, _ := find(r.foldedWords, q.terms[0].text)
	before := utf8.RuneCountInString(r.foldedWords[:max(at, 0)])
	if before <= lead || before+len(q.terms[0].text) < width-2 {
		return r.words()
	}
	return "…" + string([]rune(model.Printable(r.words()))[before-lead:])
}
