//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/client"
	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
)

// The contested skills share one file, in pairs. A step touches one pair, so each
// pair's history can be checked alone, which keeps the checker's work in bounds.
var contested = strings.Split("abcdefghijklmnop", "")

// skillSet has one bit for each contested skill.
type skillSet uint16

func setOf(names ...string) (set skillSet) {
	for _, name := range names {
		if i := slices.Index(contested, name); i >= 0 {
			set |= 1 << i
		}
	}
	return set
}

// step is a toggle of one or both skills of a pair or, with no names, a list.
type step struct {
	pair    skillSet
	names   []string
	enabled bool
}

// pairModel's state is the skills that are off. A toggle's output is the skills
// that it changed, and a list's is the state.
var pairModel = porcupine.Model{
	Init: func() any { return skillSet(0) },
	Step: func(state, input, output any) (bool, any) {
		off, s := state.(skillSet), input.(step)
		switch targets := setOf(s.names...); {
		case targets == 0:
			return output == off, off
		case s.enabled:
			return output == off&targets, off &^ targets
		default:
			return output == targets&^off, off | targets
		}
	},
}

func randomStep(random *rand.Rand) step {
	first := 2 * random.IntN(len(contested)/2)
	pair := contested[first : first+2]
	return step{setOf(pair...), [][]string{nil, pair, pair[:1], pair[1:]}[random.IntN(4)], random.IntN(2) == 0}
}

func (s step) perform(ctx context.Context, c *client.Client) (output skillSet, err error) {
	if s.names != nil {
		reply, err := c.Validating().SetSkillsEnabled(ctx, s.names, s.enabled)
		return changedSet(reply.Changed()), err
	}
	list, err := c.Skills(ctx)
	for i := 0; err == nil && i < len(list.Skills); i++ {
		if !list.Skills[i].On() {
			output |= setOf(list.Skills[i].Name) & s.pair
		}
	}
	return output, err
}

func changedSet(changes []model.SkillChange) (set skillSet) {
	for _, change := range changes {
		set |= setOf(change.Name)
	}
	return set
}

func TestEightProcessesAndThirtyTwoClientsAreLinearizable(t *testing.T) {
	p := newProject(t, contested...)
	var daemons []served
	var feeds []*daemontest.Feed
	for i := range 8 {
		daemons = append(daemons, p.serve())
		feeds = append(feeds, daemons[i].Follow())
	}

	var (
		clients   sync.WaitGroup
		mu        sync.Mutex
		histories = map[skillSet][]porcupine.Operation{}
		began     = time.Now()
	)
	for id := range 32 {
		clients.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(id)))
			for range daemontest.Scale(30, 1000) {
				s, called := randomStep(random), time.Since(began)
				output, err := s.perform(t.Context(), daemons[id%len(daemons)].Client)
				operation := porcupine.Operation{ClientId: id, Input: s, Output: output, Call: int64(called), Return: int64(time.Since(began))}
				if err != nil {
					t.Error(err)
					return
				}
				mu.Lock()
				histories[s.pair] = append(histories[s.pair], operation)
				mu.Unlock()
			}
		})
	}
	clients.Wait()
	for pair, history := range histories {
		end := int64(time.Since(began))
		history = append(history, porcupine.Operation{Input: step{}, Output: setOf(p.Disabled()...) & pair, Call: end, Return: end})
		require.Equal(t, porcupine.Ok, porcupine.CheckOperationsTimeout(pairModel, history, daemontest.Patience))
	}

	// Each daemon's own events must follow from the event before, and end at the file.
	daemons[0].Toggle(false, "end")
	for _, feed := range feeds {
		var value []string
		for !slices.Contains(value, "end") {
			change, before := feed.NextChange(), setOf(value...)
			if value = change.Value; change.Mutation != nil {
				require.Equal(t, before^changedSet(change.Mutation.Skills), setOf(value...), "an event is out of commit order")
			}
		}
		require.Equal(t, p.Disabled(), value)
	}
}

func TestCommandsThatRunAtOnceLoseNoToggle(t *testing.T) {
	p := newProject(t) // even the folder has yet to be made
	want := map[string]bool{}
	for round := range daemontest.Scale(3, 50) {
		var commands sync.WaitGroup
		for i := range 8 {
			name := fmt.Sprint(round, "-", i)
			want[name] = true
			commands.Go(func() { assert.NoError(t, p.command(binary, "disable", "--force", name).Run()) })
		}
		commands.Wait()
	}
	require.ElementsMatch(t, slices.Collect(maps.Keys(want)), p.Disabled())
}

func TestAKillAtAnyMomentLeavesTheOldFileOrTheNew(t *testing.T) {
	p := newProject(t)
	file := func(n int) string {
		return fmt.Sprintf("// mine\n{\"skills\": {\"disabled\": [\"kept\", \"skill-%d\"]}, \"key\": \"secret\"}\n", n)
	}
	p.Write(sandbox.Settings, file(0))
	random, acknowledged, caught := rand.New(rand.NewPCG(1, 2)), 0, 0
	kills := daemontest.Scale(30, 500)
	for range kills {
		d := p.serve()
		swap := func() error {
			_, err := d.Apply(t.Context(), model.ApplyRequest{
				Enable: []string{fmt.Sprint("skill-", acknowledged)}, Disable: []string{fmt.Sprint("skill-", acknowledged+1)},
			})
			if err == nil {
				acknowledged++
			}
			return err
		}
		require.NoError(t, swap(), "no lock is stuck")
		require.Equal(t, []string{"settings.json"}, p.Entries("home/shop/.qwen"), "no litter is left")

		time.AfterFunc(time.Duration(random.IntN(5000))*time.Microsecond, func() { _ = d.cmd.Process.Kill() })
		var err error
		for err == nil {
			err = swap()
		}
		_, refused := errors.AsType[*client.Error](err)
		require.False(t, refused, err)
		kill(d.cmd)

		caught += len(p.Entries("home/shop/.qwen")) - 1
		if p.Read(sandbox.Settings) != file(acknowledged) {
			acknowledged++ // written, though the reply never came
		}
		require.Equal(t, file(acknowledged), p.Read(sandbox.Settings))
	}
	t.Logf("%d of %d kills came in the middle of a write", caught, kills)
	require.Len(t, p.serve().List().Orphans, 2)
	require.Len(t, p.Entries("home/.local/state/skillpanel/run"), 1, "only the live daemon's socket is left")
}
