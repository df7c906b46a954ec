package daemon_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// editors save without taking our lock.
var editors = map[string]func(p *daemontest.Project, relative, content string){
	"in place":  func(p *daemontest.Project, relative, content string) { p.Write(relative, content) },
	"by rename": (*daemontest.Project).Save,
}

func TestASaveAtAnyStepOfOurWriteSurvivesWithOurChange(t *testing.T) {
	for name, save := range editors {
		for _, step := range []safefile.Step{safefile.StepCreate, safefile.StepWrite, safefile.StepSync, safefile.StepRename} {
			t.Run(name+" "+string(step), func(t *testing.T) {
				p := daemontest.NewProject(t)
				p.Save(sandbox.Settings, `{"model": "old"}`)
				s := p.Serve(daemontest.At(step, sync.OnceValue(func() error {
					save(p, sandbox.Settings, `{"model": "new"}`)
					return nil
				})))
				s.Toggle(false, "a")
				require.JSONEq(t, `{"model": "new", "skills": {"disabled": ["a"]}}`, p.Read(sandbox.Settings))
			})
		}
	}
}

// An editor can be held up between finding the file and opening it, and then writes
// to the file that we have replaced. A hard link reaches that file just as it would.
func TestASaveIntoTheFileJustReplacedSurvives(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can exchange two files")
	}
	p := daemontest.NewProject(t)
	p.Save(sandbox.Settings, `{"model": "old"}`)
	require.NoError(t, os.Link(p.Path(sandbox.Settings), p.Path("found")))
	s := p.Serve(daemontest.At(safefile.StepSyncFolder, sync.OnceValue(func() error {
		p.Write("found", `{"model": "new"}`)
		return nil
	})))
	s.Toggle(false, "a")
	require.JSONEq(t, `{"model": "new", "skills": {"disabled": ["a"]}}`, p.Read(sandbox.Settings))
}

// This measures the one thing that a lock cannot promise. Each round races one
// save against one toggle, and then looks for the save in the file.
func TestSavesThatRaceOurWriteAreAlmostNeverLost(t *testing.T) {
	for name, save := range editors {
		t.Run(name, func(t *testing.T) {
			p := daemontest.NewProject(t)
			p.Save(sandbox.Settings, "{}")
			about := make(chan struct{}, 1)
			s := p.Serve(daemontest.At(safefile.StepRename, func() error {
				select {
				case about <- struct{}{}:
				default:
				}
				return nil
			}))
			random := rand.New(rand.NewPCG(1, 2))
			rounds, lost := daemontest.Scale(200, 20_000), 0
			for round := range rounds {
				mark, delay := fmt.Sprintf(`"save": "%d"`, round), time.Duration(random.IntN(150))*time.Microsecond
				var editor sync.WaitGroup
				editor.Go(func() {
					for len(about) == 0 { // spinning aims at the moment between our last check and the rename
						runtime.Gosched()
					}
					for began := time.Now(); time.Since(began) < delay; {
						runtime.Gosched()
					}
					save(p, sandbox.Settings, "{"+mark+"}")
				})
				require.NoError(t, tryToggle(t, s, fmt.Sprint("skill", round)))
				editor.Wait()
				<-about
				if !strings.Contains(p.Read(sandbox.Settings), mark) {
					lost++
				}
			}
			t.Logf("%d of %d saves were lost", lost, rounds)
			if runtime.GOOS == "linux" { // only Linux can exchange two files
				require.LessOrEqual(t, lost, 1+rounds/200)
			}
		})
	}
}
