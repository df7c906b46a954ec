//go:build qwen

package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/model"
)

// BenchmarkVersusQwen runs both programs on twin workspaces. Each cell of its
// table is Qwen Code's median, ours, and the ratio.
func BenchmarkVersusQwen(b *testing.B) {
	var r results
	for _, size := range sizes(20, 500, 5000) {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			compare(b, &r, fmt.Sprint(size, " skills"), func(p project) { p.Generate(size) })
		})
	}
	if os.Getenv("SKILLPANEL_CORPUS") != "" {
		b.Run("corpus", func(b *testing.B) { compare(b, &r, "Corpus", func(p project) { p.addCorpus() }) })
	}
	r.print()
}

// contestant is one of the two programs, in a workspace of its own.
type contestant struct {
	qwenProject
	routes
	launch       func(int) time.Duration
	serveCommand func(port string) *exec.Cmd
	daemon       *exec.Cmd
}

func newContestant(b *testing.B, fill func(project)) *contestant {
	c := &contestant{qwenProject: withQwen(newProject(b))}
	fill(c.project)
	for _, row := range runJSON[model.SkillList](c.project, "list").Skills {
		if row.Level == model.LevelProject {
			c.names = append(c.names, row.Name)
		}
	}
	return c
}

func compare(b *testing.B, r *results, column string, fill func(project)) {
	theirs, ours := newContestant(b, fill), newContestant(b, fill)
	theirs.launch, theirs.serveCommand = theirs.timeQwenLaunch, theirs.qwenServeCommand
	ours.launch = ours.timeLaunch
	ours.serveCommand = func(port string) *exec.Cmd { return ours.project.serveCommand("--listen", "127.0.0.1:"+port) }
	r.columns = append(r.columns, column)
	report := func(row string, their, our float64) {
		r.set(row, fmt.Sprintf("%s / %s, **%sx**", figure(their), figure(our), figure(their/our)))
	}
	// They take turns, so that a slow spell of the disk or the processor hits both.
	race := func(row string, turns, count int, measure func(*contestant) func(int) time.Duration) {
		var times [2]samples
		for range turns {
			for side, c := range []*contestant{theirs, ours} {
				time.Sleep(100 * time.Millisecond) // for the other's work in the background to end
				times[side] = append(times[side], sample(count, measure(c))...)
			}
		}
		slices.Sort(times[0])
		slices.Sort(times[1])
		report(row+", ms", inMillis(times[0].median()), inMillis(times[1].median()))
	}
	request := func(row string, turns int, do func(routes, int)) {
		race(row, turns, 19, func(c *contestant) func(int) time.Duration { return timed(func(i int) { do(c.routes, i) }) })
	}

	syscall.Sync() // or the new skills would be flushed during the first toggles
	race("Launch to skills on screen", 1, 5, func(c *contestant) func(int) time.Duration { return c.launch })
	race("`serve` start to a full list", 1, 5, func(c *contestant) func(int) time.Duration { return c.timeStart })
	for _, c := range []*contestant{theirs, ours} {
		c.startDaemon()
	}
	time.Sleep(5 * time.Second) // Qwen Code goes on starting for a while after it answers
	request("List", 10, routes.list)
	request("Toggle, no sessions", 10, routes.toggle)
	request("Toggle, then list", 5, routes.toggleThenList)
	request("Batch of 100", 5, routes.batch)
	report("Daemon memory, MB", largestResidentMB(theirs.daemon.Process.Pid), largestResidentMB(ours.daemon.Process.Pid))

	if len(ours.names) <= 500 {
		for _, c := range []*contestant{theirs, ours} {
			for range 8 {
				daemontest.Connect(b, c.url).Open()
			}
		}
		time.Sleep(3 * time.Second)
		request("Toggle with 8 Qwen Code sessions", 2, routes.toggle)
	}
	r.setTime("One durable write, ms", sample(200, timed(durableWrite(b, ours.Root))).median())
	stop(theirs.daemon)
	stop(ours.daemon)
}

// timeQwenLaunch types /skills as soon as Qwen Code will take it.
func (p qwenProject) timeQwenLaunch(int) time.Duration {
	s := p.terminal(p.command(p.qwen), 120, 40, true)
	defer stop(s.cmd)
	s.see(qwenPrompt).press("/skills").see("Open the skills panel").press(enter)
	return s.until("the list", shows(firstRow)).Sub(s.began)
}

func (c *contestant) timeStart(int) time.Duration {
	defer func() { stop(c.daemon) }()
	return c.startDaemon()
}

func (c *contestant) startDaemon() time.Duration {
	port := freePort()
	c.daemon, c.url = c.serveCommand(port), "http://127.0.0.1:"+port
	began := time.Now()
	for c.start(c.daemon); ; time.Sleep(time.Millisecond) {
		// No row is as short as 100 bytes, so less than this is not the full list.
		if size, err := fetch(c.url+"/workspace/skills", ""); err == nil && size > int64(100*len(c.names)) {
			return time.Since(began)
		}
	}
}

// largestResidentMB is the size of the daemon itself. It leaves out any launcher
// above it and any agent below it, both of which only Qwen Code has.
func largestResidentMB(pid int) float64 {
	sizes := []float64{residentMB(pid)}
	for child := range strings.FieldsSeq(string(daemontest.Must(os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))))) {
		if !strings.Contains(string(daemontest.Must(os.ReadFile("/proc/"+child+"/cmdline"))), "--acp") {
			sizes = append(sizes, largestResidentMB(daemontest.Must(strconv.Atoi(child))))
		}
	}
	return slices.Max(sizes)
}
