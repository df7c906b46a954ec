package main

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillpanel/skillpanel/daemon/client"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
)

func (a *app) demoCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "demo",
		Short: "Try the panel on a throwaway sample project with two live sessions",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, args []string) error {
			dir, err := os.MkdirTemp("", "skillpanel-demo")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			sample := sandbox.New(dir)
			sample.AddSample()
			a.env, a.workspaces, a.connect = sample.Env(), []string{sample.Workspace}, ""
			if a.agent, err = builtInAgent(); err != nil || sample.Err() != nil {
				return errors.Join(err, sample.Err())
			}
			return a.withClient(lasting, a.demo)(command, args)
		},
	}
	a.addMouseFlag(command)
	return command
}

func (a *app) demo(ctx context.Context, c *client.Client, _ []string) error {
	for range 2 {
		if _, err := c.OpenSession(ctx, model.SessionRequest{Scope: "thread"}); err != nil {
			return err
		}
	}
	if a.interactive() {
		return a.panel(ctx, c, nil)
	}

	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for event, err := range c.Events(ctx) {
		switch {
		case err != nil:
			return err
		case event.Type == client.EventConnected:
			reply, err := c.Validating().SetSkillsEnabled(ctx, []string{"review", "audit"}, false)
			if err != nil {
				return err
			}
			if err := errors.Join(a.list(ctx, c, nil), a.caption("Reply to disabling review and audit:"), printJSON(a, reply)); err != nil {
				return err
			}
		case event.Type == model.EventSettingsChanged:
			return errors.Join(a.caption("Event on the websocket:"), printJSON(a, event))
		}
	}
	return ctx.Err()
}

func (a *app) caption(text string) error {
	if a.json {
		return nil
	}
	return a.print("", text)
}
