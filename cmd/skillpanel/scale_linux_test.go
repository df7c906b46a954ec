package main

import (
	"bufio"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
)

const firstRow = "› [x]"

// BenchmarkScale times every interface at each size of catalog, and prints a table in milliseconds.
func BenchmarkScale(b *testing.B) {
	var r results
	for _, size := range sizes(20, 500, 5000, 50_000) {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			r.columns = append(r.columns, fmt.Sprint(size, " skills"))
			p := newProject(b)
			names := p.Generate(size)
			slices.Sort(names)
			measurePanel(p, &r, names)
			measureCommands(p, &r, names)
			measureAPI(p, &r, names)
			r.setTime("One durable write, the floor for a toggle", sample(200, timed(durableWrite(b, p.Root))).median())
		})
	}
	r.print()
}

func (p project) timeLaunch(int) time.Duration {
	s := p.panel(120, 40)
	defer stop(s.cmd)
	s.see(firstRow)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.frames[0].Sub(s.began)
}

// timeKeys presses the keys in turn, at the pace of a key held down, and times each one's frame.
func (s *terminal) timeKeys(count int, keys ...string) samples {
	return sample(count*len(keys)-1, func(i int) time.Duration {
		time.Sleep(20 * time.Millisecond)
		pressed := time.Now()
		for s.press(keys[i%len(keys)]); ; <-s.changed {
			s.mu.Lock()
			next, _ := slices.BinarySearchFunc(s.frames, pressed, time.Time.Compare)
			frames := s.frames[next:]
			s.mu.Unlock()
			if len(frames) > 0 {
				return frames[0].Sub(pressed)
			}
		}
	})
}

func measurePanel(p project, r *results, names []string) {
	r.setTime("Panel: launch to skills on screen", sample(9, p.timeLaunch).median())
	s := p.panel(120, 40).see(firstRow, "● live")
	defer stop(s.cmd)
	r.setTime("Panel: key to frame, scrolling (p99)", s.timeKeys(10, slices.Concat(slices.Repeat([]string{"j"}, 18), []string{"G", "g"})...).p99())
	s.press("/").see("keep filter")
	r.setTime("Panel: key to frame, filtering (p99)", s.timeKeys(20, "e", "s", "t", "\x7f", "\x7f", "\x7f", "r", "v", "w", ctrlU).p99())
	s.press(enter).see("!keep filter")
	r.setTime("Panel: key to frame, marking all (p99)", s.timeKeys(100, "a", "a").p99())

	s.press("g").see(firstRow + " " + names[0])
	state := func(i int) func(string) bool { return shows([]string{"› [ ]", firstRow}[i%2]) }
	r.setTime("Panel: space to the confirmed row", sample(19, func(i int) time.Duration {
		time.Sleep(100 * time.Millisecond)
		pressed := time.Now()
		return s.press(" ").until("the toggle", state(i)).Sub(pressed)
	}).median())

	other := p.serve()
	defer stop(other.cmd)
	r.setTime("Panel: another process's toggle to the repaint", sample(19, func(i int) time.Duration {
		time.Sleep(100 * time.Millisecond)
		sent := time.Now()
		routes{other.URL, names}.toggle(i)
		return s.until("the toggle", state(i)).Sub(sent)
	}).median())
	stop(other.cmd)

	r.setTime("Panel: an edited skill to the repaint", sample(5, func(i int) time.Duration {
		time.Sleep(100 * time.Millisecond)
		saved := time.Now()
		p.Save(sandbox.Skills+"/"+names[0]+"/SKILL.md", fmt.Sprintf("---\nname: %s\ndescription: Edit %d\n---\n", names[0], i))
		return s.until("the edit", shows(fmt.Sprint("Edit ", i))).Sub(saved)
	}).median())

	const idle = 3 * time.Second
	time.Sleep(idle)
	before := processorTime(s.cmd.Process.Pid)
	time.Sleep(idle)
	r.set("Panel: idle, % of a core", figure(100*float64(processorTime(s.cmd.Process.Pid)-before)/float64(idle)))
}

func measureCommands(p project, r *results, names []string) {
	p.run("profile", "save", "all")
	p.run("enable", "--only", names[0])
	p.run("profile", "save", "one")
	p.run("profile", "use", "all")
	for _, commands := range [][]string{
		{"disable " + names[0], "enable " + names[0]}, {"undo"}, {"list"}, {"list --json"}, {"why " + names[0]}, {"doctor"}, {"profile use one", "profile use all"},
	} {
		name := strings.TrimSuffix(strings.TrimSuffix(commands[0], " "+names[0]), " one")
		r.setTime("Command: `"+name+"`", sample(9, timed(func(i int) {
			require.NoError(p.T, p.command(binary, strings.Fields(commands[i%len(commands)])...).Run())
		})).median())
	}
}

func measureAPI(p project, r *results, names []string) {
	d := p.serve()
	defer stop(d.cmd)
	http, ctx := routes{d.URL, names}, p.T.Context()
	r.setTime("HTTP: list", sample(49, timed(http.list)).median())
	r.setTime("HTTP: toggle", sample(199, timed(http.toggle)).median())
	r.setTime("HTTP: toggle, then list", sample(49, timed(http.toggleThenList)).median())
	r.setTime("HTTP: batch of 100", sample(49, timed(http.batch)).median())
	r.setTime("Go client: list", sample(9, timed(func(int) { d.List() })).median())
	r.setTime("Go client: validated toggle", sample(199, timed(func(i int) {
		daemontest.Must(d.Validating().SetSkillEnabled(ctx, names[0], i%2 == 1))
	})).median())

	many := make([]string, 10_000)
	for i := range many {
		many[i] = fmt.Sprint("declared-", i)
	}
	daemontest.Must(d.Apply(ctx, model.Toggling(false, many[:5000]...)))
	r.setTime("Go client: apply 5,000 names to a list of 5,000", sample(9, func(int) time.Duration {
		defer func() { daemontest.Must(d.Apply(ctx, model.Toggling(true, many[5000:]...))) }()
		return timed(func(int) { daemontest.Must(d.Apply(ctx, model.Toggling(false, many[5000:]...))) })(0)
	}).median())
}

// BenchmarkTap echoes a message with and without the tap, and prints what it adds each way.
func BenchmarkTap(b *testing.B) {
	p := newProject(b)
	message := `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"text":"` + strings.Repeat("word ", 100) + "\"}}}\n"
	roundTrip := func(cmd *exec.Cmd) time.Duration {
		in, out := daemontest.Must(cmd.StdinPipe()), bufio.NewReader(daemontest.Must(cmd.StdoutPipe()))
		p.start(cmd)
		return sample(10_000, timed(func(int) {
			daemontest.Must(fmt.Fprint(in, message))
			daemontest.Must(out.ReadSlice('\n'))
		})).median()
	}
	b.ReportMetric(inMillis(roundTrip(p.command(binary, "acp", "/bin/cat"))-roundTrip(p.command("/bin/cat")))/2, "ms/message")
}
