//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/ui"
)

func readPage(path string) string { return string(daemontest.Must(os.ReadFile(path))) }

func TestTheDocsListTheKeysThatThePanelHas(t *testing.T) {
	table := "| Key | Does |\n|---|---|\n"
	for _, key := range ui.Keys() {
		table += fmt.Sprintf("| `%s` | %s |\n", key.Keys, key.Does)
	}
	require.Contains(t, readPage("../../docs/panel.md"), table+"\n")
}

func TestTheDocsNameEveryCommand(t *testing.T) {
	for _, command := range (&app{}).rootCommand().Commands() {
		if !command.Hidden {
			require.Contains(t, readPage("../../docs/commands.md"), "`"+command.CommandPath()+"`")
		}
	}
}

// Each page's console examples run in order, in one copy of the demo's project.
func TestTheDocsExamplesPrintWhatTheySay(t *testing.T) {
	t.Parallel()
	blocks, ran := regexp.MustCompile("(?s)```console(\n.*?)\n```"), 0
	for _, page := range append(daemontest.Must(filepath.Glob("../../docs/*.md")), "../../README.md") {
		p := newSample(t)
		p.Extra = append(p.Extra, "PATH="+filepath.Dir(binary))
		for _, block := range blocks.FindAllStringSubmatch(readPage(page), -1) {
			for _, example := range strings.Split(block[1], "\n$ ")[1:] {
				line, want, _ := strings.Cut(example, "\n")
				got, _ := p.command("/bin/sh", "-c", line).CombinedOutput() // some show a refusal
				require.Equal(t, want+"\n", strings.ReplaceAll(string(got), p.Home, "~"), "%s: %s", page, line)
				ran++
			}
		}
	}
	require.Greater(t, ran, 10)
}
