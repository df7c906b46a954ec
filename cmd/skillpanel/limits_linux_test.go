package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/catalog"
	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
)

// after runs a shell script and then the command, in the same process.
func after(script string, cmd *exec.Cmd) *exec.Cmd {
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", script + ` && exec "$@"`, "sh"}, cmd.Args...)
	return cmd
}

const memoryCap = "ulimit -d 262144" // KiB

func TestFilesPastALimitAreRefusedUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	const skill, start = sandbox.Skills + "/big/SKILL.md", "---\nname: big\ndescription: d\n"
	bomb := "a0: &a0 x\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i+1, i+1, i, i)
	}
	for _, c := range []struct {
		file, text string
		size       int64
		want       string
	}{
		{sandbox.Settings, "{}", 8 << 30, "larger than the limit of 8192 KiB"},
		{sandbox.Settings, `{"a":` + strings.Repeat("[", 4<<20), 0, "nested"},
		{skill, start, 8 << 30, "does not end within the limit of 256 KiB"},
		{skill, start + bomb + "---\n", 0, "expands to more than 20,000 values"},
		{skill, start + "x: " + strings.Repeat("[", 200_000) + "\n---\n", 0, "2 of 2 on"},
		{skill, start + "---\n", 8 << 30, "2 of 2 on"},
	} {
		p := newProject(t, "a")
		p.Write(c.file, c.text)
		require.NoError(t, os.Truncate(p.Path(c.file), max(c.size, int64(len(c.text)))))
		out, err := after(memoryCap, p.command(binary, "list")).CombinedOutput()
		require.NoError(t, err, "%.500s", out)
		require.Contains(t, string(out), c.want)
		require.Contains(t, string(out), "Does a")
	}
}

func TestAFolderWithTooManySkillsIsRefused(t *testing.T) {
	if daemontest.Scale(0, 1) == 0 {
		t.Skip("making the entries takes seconds, so only the long form does it")
	}
	p := newProject(t, "a")
	for i := range catalog.MaxSkills {
		p.Write(fmt.Sprint(sandbox.Skills, "/", i), "")
	}
	out, _ := after(memoryCap, p.command(binary, "doctor")).CombinedOutput()
	require.Contains(t, string(out), "more entries than the limit of 100000")
}

// spaces never ends.
type spaces struct{}

func (spaces) Read(p []byte) (int, error) { return copy(p, strings.Repeat(" ", len(p))), nil }

func TestAnEndlessRequestIsRefusedUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a")
	p.Extra = []string{"QWEN_SERVER_TOKEN=" + daemontest.Token}
	d := p.serveWith(after(memoryCap, p.serveCommand()))
	request := daemontest.Must(http.NewRequestWithContext(t.Context(), http.MethodPost, d.URL+"/workspace/skills/apply", spaces{}))
	request.Header.Set("Authorization", "Bearer "+daemontest.Token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusRequestEntityTooLarge, response.StatusCode)
	require.Equal(t, []string{"a"}, d.On())
}

// confined is after in namespaces of the command's own, where it may have limits
// and mounts that affect nothing else.
func confined(p project, script string, cmd *exec.Cmd) *exec.Cmd {
	p.T.Helper()
	wrap := func(cmd *exec.Cmd) *exec.Cmd {
		cmd = after(script, cmd)
		cmd.Path, cmd.Args = "/usr/bin/unshare", append([]string{"unshare", "--map-root-user", "--mount"}, cmd.Args...)
		return cmd
	}
	if out, err := wrap(p.command("true")).CombinedOutput(); err != nil {
		p.T.Skipf("this system gives no private namespaces: %v %s", err, out)
	}
	return wrap(cmd)
}

func TestAPanelThatRunsOutOfWatchesSaysSoAndStaysRight(t *testing.T) {
	t.Parallel()
	p := newSample(t)
	s := p.terminal(confined(p, "echo 3 > /proc/sys/user/max_inotify_watches", p.command(binary)), 120, 30, false)
	s.see("files cannot be watched", "max_user_watches", "[x] audit")
	p.Declare(sandbox.Settings, `"disabled": ["audit"]`)
	p.Skill(sandbox.UserSkills, "perf", "Edited meanwhile")
	s.see("[ ] audit", "Edited meanwhile")
}

func TestAFullDiskIsAClearErrorAndLosesNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a")
	const fill = `mount -t tmpfs -o size=1 none .qwen && echo '{"mine": 1}' > .qwen/settings.json`
	out, _ := confined(p, fill, p.command("sh", "-c", binary+" disable -f a; ls -A .qwen; cat .qwen/settings.json")).CombinedOutput()
	require.Regexp(t, `^skillpanel: cannot write \S+settings.json: .*no space left on device\nsettings.json\n\{"mine": 1}\n$`, string(out))
}
