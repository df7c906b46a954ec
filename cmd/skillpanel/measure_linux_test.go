package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
)

// sizes returns the catalog sizes to measure. SKILLPANEL_SIZES overrides them.
func sizes(usual ...int) []int {
	var chosen []int
	for field := range strings.FieldsSeq(os.Getenv("SKILLPANEL_SIZES")) {
		chosen = append(chosen, daemontest.Must(strconv.Atoi(field)))
	}
	if chosen == nil {
		return usual
	}
	return chosen
}

// samples is sorted times.
type samples []time.Duration

// sample measures count times, after one run to warm up.
func sample(count int, measure func(i int) time.Duration) samples {
	all := make(samples, count+1)
	for i := range all {
		all[i] = measure(i)
	}
	slices.Sort(all[1:])
	return all[1:]
}

func (s samples) median() time.Duration { return s[len(s)/2] }
func (s samples) p99() time.Duration    { return s[len(s)*99/100] }

func timed(do func(i int)) func(int) time.Duration {
	return func(i int) time.Duration {
		began := time.Now()
		do(i)
		return time.Since(began)
	}
}

// figure writes a number with about three digits.
func figure(n float64) string {
	switch {
	case n < 1:
		return fmt.Sprintf("%.2f", n)
	case n < 100:
		return fmt.Sprintf("%.1f", n)
	}
	return fmt.Sprintf("%.0f", n)
}

func inMillis(d time.Duration) float64 { return d.Seconds() * 1000 }

// results is a Markdown table that is filled one column at a time.
type results struct {
	columns, rows []string
	cells         map[[2]string]string
}

func (r *results) set(row, cell string) {
	if r.cells == nil {
		r.cells = map[[2]string]string{}
	}
	if !slices.Contains(r.rows, row) {
		r.rows = append(r.rows, row)
	}
	r.cells[[2]string{row, r.columns[len(r.columns)-1]}] = cell
}

func (r *results) setTime(row string, d time.Duration) { r.set(row, figure(inMillis(d))) }

func (r *results) print() {
	fmt.Printf("\n| | %s |\n|---|%s\n", strings.Join(r.columns, " | "), strings.Repeat("---|", len(r.columns)))
	for _, row := range r.rows {
		fmt.Print("| ", row)
		for _, column := range r.columns {
			fmt.Print(" | ", r.cells[[2]string{row, column}])
		}
		fmt.Println(" |")
	}
}

// fetch makes a request and reads the whole reply, without decoding it.
func fetch(url, body string) (size int64, err error) {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request := daemontest.Must(http.NewRequest(method, url, strings.NewReader(body))) //nolint:noctx // a context is not free
	request.Header = http.Header{"Authorization": {"Bearer " + daemontest.Token}, "Content-Type": {"application/json"}, "Accept-Encoding": {"identity"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if size, err = io.Copy(io.Discard, response.Body); response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", url, response.Status)
	}
	return size, err
}

// routes are the requests that both daemons answer. Odd calls undo even ones.
type routes struct {
	url   string
	names []string
}

func (r routes) list(int) { daemontest.Must(fetch(r.url+"/workspace/skills", "")) }

func (r routes) toggle(i int) {
	daemontest.Must(fetch(r.url+"/workspace/skills/"+r.names[0]+"/enable", fmt.Sprintf(`{"enabled": %t}`, i%2 == 1)))
}

func (r routes) toggleThenList(i int) {
	r.toggle(i)
	r.list(i)
}

func (r routes) batch(i int) {
	names := slices.Clone(r.names[:min(len(r.names), 100)])
	for len(names) < 100 {
		names = append(names, fmt.Sprint("not-installed-", len(names)))
	}
	daemontest.Must(fetch(r.url+"/workspace/skills/enable", fmt.Sprintf(`{"enabled": %t, "skillNames": ["%s"]}`, i%2 == 1, strings.Join(names, `","`))))
}

// durableWrite is the floor for a toggle: write, flush, rename, flush the folder.
func durableWrite(b *testing.B, dir string) func(int) {
	return func(int) {
		file, folder := daemontest.Must(os.Create(filepath.Join(dir, "new"))), daemontest.Must(os.Open(dir))
		daemontest.Must(file.WriteString(`{"skills": {"disabled": ["a"]}}`))
		for _, err := range []error{file.Sync(), file.Close(), os.Rename(file.Name(), filepath.Join(dir, "old")), folder.Sync(), folder.Close()} {
			require.NoError(b, err)
		}
	}
}

// stop lets a program end in its own way, so that it keeps whatever it caches.
func stop(cmd *exec.Cmd) {
	defer time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
	_ = cmd.Wait() // a signal is an error here
}

// procField reads a number from a line of a file under /proc/PID.
func procField(pid int, file, name string) float64 {
	_, rest, _ := strings.Cut(string(daemontest.Must(os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file)))), name)
	return daemontest.Must(strconv.ParseFloat(strings.Fields(rest)[0], 64))
}

func residentMB(pid int) float64 { return procField(pid, "status", "VmRSS:") / 1024 }

// processorTime sums the time that a process's threads have run.
func processorTime(pid int) (total time.Duration) {
	for _, thread := range daemontest.Must(os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))) {
		total += time.Duration(procField(pid, "task/"+thread.Name()+"/schedstat", ""))
	}
	return total
}
