package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/charmbracelet/x/term"
	"github.com/mattn/go-shellwords"
	"github.com/spf13/cobra"

	"github.com/skillpanel/skillpanel/daemon/client"
	"github.com/skillpanel/skillpanel/ui"
)

func (a *app) addMouseFlag(command *cobra.Command) {
	command.Flags().BoolVar(&a.noMouse, "no-mouse", false, "leave the mouse to the terminal")
}

func (a *app) interactive() bool {
	return !a.json && term.IsTerminal(a.stdin.Fd()) && term.IsTerminal(a.stdout.Fd()) && os.Getenv("TERM") != "dumb"
}

func (a *app) panelOrList(command *cobra.Command, args []string) error {
	if a.interactive() {
		return a.withClient(lasting, a.panel)(command, args)
	}
	return a.withClient(brief, a.list)(command, args)
}

func (a *app) panel(_ context.Context, c *client.Client, _ []string) error {
	return ui.Run(a.terminated, c, ui.Options{Home: a.env.Home(), Mouse: !a.noMouse, Editor: editorCommand})
}

// splitCommand splits a command line into words, and runs nothing in it.
func splitCommand(line string) ([]string, error) {
	if runtime.GOOS == "windows" {
		line = filepath.ToSlash(line) // a backslash would be taken for an escape
	}
	parser := shellwords.NewParser()
	words, err := parser.Parse(line)
	if err != nil || len(words) == 0 || parser.Position >= 0 {
		return nil, fmt.Errorf("%q is not a program with arguments", line)
	}
	return words, nil
}

// editorCommand opens a file at a line. The path is absolute, so it is never taken for a flag.
func editorCommand(path string, line int) (*exec.Cmd, error) {
	fallback := "vi"
	if runtime.GOOS == "windows" {
		fallback = "notepad"
	}
	words, err := splitCommand(cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), fallback))
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(path) {
		return nil, fmt.Errorf("%s is not a path on this machine", path)
	}
	switch place := fmt.Sprintf("%s:%d", path, line); strings.TrimSuffix(filepath.Base(words[0]), ".exe") {
	case "code", "codium", "cursor":
		words = append(words, "--goto", place)
	case "zed", "subl", "hx":
		words = append(words, place)
	case "notepad", "open":
		words = append(words, path)
	default:
		words = append(words, fmt.Sprint("+", line), path)
	}
	return exec.Command(words[0], words[1:]...), nil //nolint:gosec // the user chose the editor
}
