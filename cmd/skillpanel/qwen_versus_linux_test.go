//go:build qwen

package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
)

// BenchmarkVersusQwen runs both programs, one after the other, on the same workspaces.
// Each cell of its table is Qwen Code's median, ours, and the ratio.
func BenchmarkVersusQwen(b *testing.B) {
	var r results
	for _, size := range sizes(20, 500, 5000) {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			p := withQwen(newProject(b))
			p.Generate(size)
			p.compare(b, &r, fmt.Sprint(size, " skills"))
		})
	}
	b.Run("corpus", func(b *testing.B) {
		if p := withQwen(newProject(b)); p.addCorpus() {
			p.compare(b, &r, "Corpus")
		}
	})
	r.print()
}

// contestant is how to start one of the two programs.
type contestant struct {
	launch func(int) time.Duration
	serve  func(port string) *exec.Cmd
}

type measurement struct {
	name  string
	value float64
}

func (p qwenProject) compare(b *testing.B, r *results, column string) {
	var names []string
	for _, row := range runJSON[model.SkillList](p.project, "list").Skills {
		if row.Level == model.LevelProject {
			names = append(names, row.Name)
		}
	}
	theirs := p.measure(contestant{p.timeQwenLaunch, p.qwenServeCommand}, names)
	ours := p.measure(contestant{p.timeLaunch, func(port string) *exec.Cmd { return p.serveCommand("--listen", "127.0.0.1:"+port) }}, names)
	r.columns = append(r.columns, column)
	for i, m := range theirs {
		r.set(m.name, fmt.Sprintf("%s / %s, **%sx**", figure(m.value), figure(ours[i].value), figure(m.value/ours[i].value)))
	}
	r.setTime("One durable write, ms", sample(200, timed(durableWrite(b, p.Root))).median())
}

// timeQwenLaunch types /skills as soon as Qwen Code will take it.
func (p qwenProject) timeQwenLaunch(int) time.Duration {
	s := p.terminal(p.command(p.qwen), 120, 40, true)
	defer stop(s.cmd)
	s.see(qwenPrompt).press("/skills").see("Open the skills panel").press(enter)
	return s.until("the list", shows(firstRow)).Sub(s.began)
}

func (p qwenProject) measure(c contestant, names []string) (all []measurement) {
	add := func(name string, times samples) {
		all = append(all, measurement{name + ", ms", inMillis(times.median())})
	}
	p.Remove(sandbox.Settings)
	add("Launch to skills on screen", sample(5, c.launch))

	var cmd *exec.Cmd
	http := routes{names: names}
	add("`serve` start to a full list", sample(5, func(int) time.Duration {
		if cmd != nil {
			stop(cmd)
		}
		port := freePort()
		cmd, http.url = c.serve(port), "http://127.0.0.1:"+port
		began := time.Now()
		for p.start(cmd); ; time.Sleep(time.Millisecond) {
			// No row is as short as 100 bytes, so less than this is not the full list.
			if size, err := fetch(http.url+"/workspace/skills", ""); err == nil && size > int64(100*len(names)) {
				return time.Since(began)
			}
		}
	}))
	defer stop(cmd)

	time.Sleep(5 * time.Second) // Qwen Code goes on starting for a while after it answers
	add("List", sample(199, timed(http.list)))
	add("Toggle, no sessions", sample(99, timed(http.toggle)))
	add("Toggle, then list", sample(49, timed(http.toggleThenList)))
	add("Batch of 100", sample(49, timed(http.batch)))
	all = append(all, measurement{"Daemon memory, MB", largestResidentMB(cmd.Process.Pid)})

	if len(names) <= 500 {
		remote := daemontest.Connect(p.T, http.url)
		for range 8 {
			remote.Open()
		}
		time.Sleep(3 * time.Second)
		add("Toggle with 8 Qwen Code sessions", sample(29, timed(http.toggle)))
	}
	return all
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
