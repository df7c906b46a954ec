// Command skillpanel shows which agent skills a Qwen Code workspace has, and turns
// them on and off. This package is flags, wiring and printing; it holds no rules.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/skillpanel/skillpanel/cmd/skillpanel/quietterm"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore"
)

func main() {
	quietterm.Restore()
	terminated := until(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	a := &app{terminated: terminated, env: settingsstore.NewEnv(os.Environ()), stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	os.Exit(a.run(until(terminated, os.Interrupt), os.Args[1:]))
}

// until ends at one of the signals. A second one ends the process at once.
func until(parent context.Context, signals ...os.Signal) context.Context {
	ctx, stop := signal.NotifyContext(parent, signals...)
	context.AfterFunc(ctx, stop)
	return ctx
}

// app is what every command shares.
type app struct {
	terminated     context.Context // unlike a command's own context, it outlasts ctrl+c
	env            settingsstore.Env
	stdin          *os.File
	stdout, stderr *os.File

	workspaces []string
	connect    string
	json       bool
	noMouse    bool
	agent      []string // for sessions opened on the embedded daemon

	started bool // the arguments were accepted, and the command began
	warned  map[string]bool
}

// Exit statuses.
const (
	exitFailed = 1
	exitUsage  = 2
)

// exitStatus ends a command that has said all there is to say.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprint("exit status ", int(e)) }

// usageError is a wrong use that only the command itself can see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func (a *app) run(ctx context.Context, args []string) int {
	root := a.rootCommand()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	if _, wrongUse := errors.AsType[usageError](err); wrongUse || !a.started {
		a.warn(err.Error())
		fmt.Fprintf(a.stderr, "Run '%s --help' for usage.\n", command.CommandPath())
		return exitUsage
	}
	a.warn(err.Error())
	return exitFailed
}

// extraCommands is filled by files behind build tags.
var extraCommands []func() *cobra.Command

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "skillpanel",
		Short: "See and switch the skills of a Qwen Code workspace",
		Long: "skillpanel shows which skills a Qwen Code workspace has and why each is on or off, and turns\n" +
			"them on and off, also in agents that are already running.\n\n" +
			"With no command it opens the panel or, with no terminal, prints the list.",
		Version:          model.Version(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { a.started = true },
		RunE:             a.panelOrList,
	}
	flags := root.PersistentFlags()
	flags.StringArrayVarP(&a.workspaces, "workspace", "w", nil, "use the project in `DIR`, not the current folder")
	flags.StringVar(&a.connect, "connect", "", "use the skillpanel serve that runs at `URL`")
	flags.BoolVar(&a.json, "json", false, "print data as JSON")
	_ = root.MarkPersistentFlagDirname("workspace") // the flag exists
	a.addMouseFlag(root)
	root.AddCommand(
		a.demoCommand(), a.listCommand(), a.toggleCommand(true), a.toggleCommand(false), a.forgetCommand(), a.whyCommand(),
		a.undoCommand(), a.historyCommand(), a.profileCommand(), a.doctorCommand(), a.sessionsCommand(), a.watchCommand(),
		a.serveCommand(), a.tapCommand(), a.agentCommand(),
	)
	for _, extra := range extraCommands {
		root.AddCommand(extra())
	}
	return root
}
