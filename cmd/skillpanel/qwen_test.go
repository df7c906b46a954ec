//go:build unix && qwen

package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
)

// qwenProject is a project in which the real Qwen Code runs, offline.
type qwenProject struct {
	project
	qwen string
}

// withQwen needs qwen and node on PATH, as .ci/tools puts them.
func withQwen(p project) qwenProject {
	qwen, err := exec.LookPath("qwen")
	require.NoError(p.T, err, "run: source .ci/tools")
	p.Extra = append(p.Extra, "PATH="+os.Getenv("PATH"), "QWEN_SERVER_TOKEN="+daemontest.Token, "QWEN_USAGE_STATISTICS_ENABLED=false",
		"OPENAI_API_KEY=none", "OPENAI_MODEL=none", "OPENAI_BASE_URL=http://127.0.0.1:9/v1")
	const quiet = `"general": {"enableAutoUpdate": false}, "privacy": {"usageStatisticsEnabled": false}, "security": {"auth": {"selectedType": "openai"}}`
	if user := p.Read(sandbox.UserSettings); user != "" {
		p.Write(sandbox.UserSettings, "{"+quiet+","+user[1:])
	} else {
		p.Write(sandbox.UserSettings, `{"$version": 4, `+quiet+"}")
	}
	return qwenProject{p, qwen}
}

func freePort() string {
	listener := daemontest.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

func (p qwenProject) qwenServeCommand(port string) *exec.Cmd {
	return p.command(p.qwen, "serve", "--no-web", "--port", port)
}

func (p qwenProject) qwenServe() *daemontest.Remote {
	port := freePort()
	p.start(p.qwenServeCommand(port))
	remote := daemontest.Connect(p.T, "http://127.0.0.1:"+port)
	daemontest.Await(p.T, true, func() bool {
		list, err := remote.Skills(p.T.Context())
		return err == nil && len(list.Skills) > 0
	})
	return remote
}

// addCorpus copies in the skills folder named by SKILLPANEL_CORPUS, if there is one.
func (p project) addCorpus() (added bool) {
	dir := os.Getenv("SKILLPANEL_CORPUS")
	if dir != "" {
		require.NoError(p.T, os.CopyFS(p.Path(sandbox.Skills), os.DirFS(dir)))
	}
	return dir != ""
}

// requireSameList compares the fields that Qwen Code has too.
func (p qwenProject) requireSameList() (count int) {
	shared := func(list *model.SkillList) map[string]model.SkillRow {
		rows := map[string]model.SkillRow{}
		for _, row := range list.Skills {
			row.Toggleable, row.NotToggleableReason, row.DecidedBy, row.Tokens, row.TokensOnUse = false, "", nil, 0, 0
			rows[row.Name] = row
		}
		return rows
	}
	ours := runJSON[*model.SkillList](p.project, "list")
	require.Equal(p.T, shared(p.qwenServe().List()), shared(ours))
	return len(ours.Skills)
}

func TestQwenListsTheSameOddSkills(t *testing.T) {
	p := newProject(t)
	p.AddOddities()
	require.Greater(t, withQwen(p).requireSameList(), 28, "the bundled skills are there too")
}

func TestQwenListsTheSameExtensionsAsItInstallsThem(t *testing.T) {
	p := withQwen(newProject(t))
	for name, commands := range map[string][]string{
		"plain": {"install DIR --consent"}, "linked": {"link DIR"}, "off": {"install DIR --consent", "disable off --scope workspace"},
		"pinned": {"install DIR --consent --scope project"}, "local": {"install DIR --consent --scope project --local-only"},
	} {
		p.Extension(name, name, `, "skillStates": {"extra": false}`, "tool", "extra")
		for _, args := range commands {
			cmd := p.command(p.qwen, strings.Fields("extensions "+strings.Replace(args, "DIR", p.Path(name), 1))...)
			cmd.Stdin = strings.NewReader("y\n")
			p.output(cmd)
		}
	}
	require.NotEmpty(t, p.Entries("home/.qwen/extension-versions"))
	p.run("enable", "pinned:extra")
	p.requireSameList()
	require.Equal(t, 5, strings.Count(p.run("list"), ":tool "))
}

func TestQwenListsTheSameCorpus(t *testing.T) {
	p := withQwen(newProject(t))
	if !p.addCorpus() {
		p.Generate(300)
	}
	p.run("disable", "a*")
	t.Logf("%d skills agree", p.requireSameList())
}

func TestQwenReadsWhatWeWriteAndLeavesItAlone(t *testing.T) {
	for _, before := range []string{"", "\ufeff// mine\r\n{\"$version\": 4, \"skills\": {\"disabled\": [\"x\", /* why */],},}"} {
		p := withQwen(newProject(t, "a"))
		if before != "" {
			p.Write(sandbox.Settings, before)
		}
		p.run("disable", "a")
		written := p.Read(sandbox.Settings)
		require.Equal(t, model.StatusOff, p.qwenServe().Row("a").Status)
		require.Equal(t, written, p.Read(sandbox.Settings))
	}
}

func TestQwenAgreesThatAFileWithATrailingCommaTurnsNothingOff(t *testing.T) {
	p := withQwen(newProject(t, "a"))
	p.Write(sandbox.Settings, `{"$version": 4, "skills": {"disabled": ["a",]}}`)
	p.requireSameList()
}

func TestQwenServeTakesOurClient(t *testing.T) {
	p := withQwen(newProject(t, "a", "b"))
	qwen := p.qwenServe()
	require.True(t, daemontest.Must(qwen.SetSkillEnabled(t.Context(), "a", false)).Changed)
	reply := daemontest.Must(qwen.Workspace(p.Workspace).SetSkillsEnabled(t.Context(), []string{"a", "b"}, false))
	require.Equal(t, []model.SkillChange{{Name: "b"}}, reply.Changed())
	require.Equal(t, model.StatusOff, qwen.Row("b").Status)
}

func TestQwensSDKDrivesOurDaemon(t *testing.T) {
	p := withQwen(newSample(t))
	p.Write("second/README", "")
	cmd := p.command("node", daemontest.Must(filepath.Abs("testdata/sdk.mjs")), p.qwen, p.serve("--agent", binary+" agent").URL, p.Path("second"))
	require.Equal(t, "done\n", p.output(cmd))
	require.Equal(t, []string{"translate", "old-linter", "deploy", "audit", "missing"}, p.Disabled())
}
