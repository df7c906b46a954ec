package main

import (
	"errors"
	"fmt"
	"os/signal"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillpanel/skillpanel/daemon"
	"github.com/skillpanel/skillpanel/daemon/agent"
	"github.com/skillpanel/skillpanel/daemon/sessions"
	"github.com/skillpanel/skillpanel/model"
)

func (a *app) agentCommand() *cobra.Command {
	return &cobra.Command{
		Use: "agent", Short: "Run the built-in ACP agent, which has skills but no model, on stdio", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			signal.Reset() // it has nothing to tidy up
			return agent.Run(command.Context(), a.env, a.stdin, a.stdout)
		},
	}
}

// tapCleanUp bounds how long tidying up may keep the editor waiting for our exit.
const tapCleanUp = 2 * time.Second

func (a *app) tapCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "acp -- CMD...", Short: "Run an editor's ACP agent so that toggles reach its sessions", Args: cobra.MinimumNArgs(1),
		Example: "  skillpanel acp -- qwen --acp",
		RunE:    a.tap,
	}
	command.Flags().SetInterspersed(false)
	return command
}

func (a *app) tap(command *cobra.Command, agent []string) error {
	d := daemon.New(daemon.Options{Env: a.env, Watch: true})
	listen := sync.OnceValue(func() (stop func()) {
		listener, err := d.Registry.Listen()
		if err != nil {
			return func() {} // the watcher still brings toggles to this agent
		}
		return servePrivately(d, listener)
	})
	tap := sessions.Tap{Attach: func(dir string) (*sessions.Hub, error) {
		workspace, err := d.Add(dir)
		if err != nil && !errors.Is(err, model.ErrWorkspaceExists) {
			return nil, err
		}
		listen()
		return workspace.Hub(), nil
	}}
	status, err := tap.Run(command.Context(), agent, a.stdin, a.stdout, a.stderr)
	if err != nil {
		return fmt.Errorf("cannot run the agent: %w", err)
	}
	tidy := make(chan struct{})
	go func() {
		defer close(tidy)
		if len(d.Workspaces()) > 0 {
			listen()()
		}
		d.Close()
	}()
	select {
	case <-tidy:
	case <-time.After(tapCleanUp):
	}
	return exitStatus(status)
}
