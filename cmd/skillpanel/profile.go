package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skillpanel/skillpanel/daemon/client"
	"github.com/skillpanel/skillpanel/model"
)

func (a *app) profileCommand() *cobra.Command {
	named := func(use, short string, run clientFunc) *cobra.Command {
		return &cobra.Command{
			Use: use + " NAME", Short: short, Args: cobra.ExactArgs(1), ValidArgsFunction: a.complete(profileNames), RunE: a.withClient(brief, run),
		}
	}
	var dryRun bool
	use := named("use", "Turn skills on and off as a profile says", func(ctx context.Context, c *client.Client, args []string) error {
		reply, err := c.UseProfile(ctx, args[0], dryRun)
		if err != nil {
			return err
		}
		return showChange(a, reply, reply, model.Change{Profile: args[0], Skills: reply.Changed()}.Summary())
	})
	addDryRunFlag(use, &dryRun)

	command := &cobra.Command{
		Use: "profile", Short: "Save and switch between named sets of skills", Args: cobra.NoArgs, RunE: a.withClient(brief, a.listProfiles),
	}
	command.AddCommand(
		named("save", "Record which skills are on and off now", a.saveProfile),
		use,
		&cobra.Command{Use: "list", Short: "List the profiles", Args: cobra.NoArgs, RunE: command.RunE},
		named("delete", "Remove a profile", a.changeProfile("deleted", (*client.Client).DeleteProfile)),
	)
	return command
}

func (a *app) saveProfile(ctx context.Context, c *client.Client, args []string) error {
	verb := "saved"
	if slices.Contains(profileNames(ctx, c), args[0]) {
		verb = "updated"
	}
	return a.changeProfile(verb, (*client.Client).SaveProfile)(ctx, c, args)
}

func (a *app) changeProfile(verb string, call func(*client.Client, context.Context, string) (model.Profile, error)) clientFunc {
	return func(ctx context.Context, c *client.Client, args []string) error {
		profile, err := call(c, ctx, args[0])
		if err != nil {
			return err
		}
		return show(a, profile, func() []string { return []string{verb + " profile " + profile.Summary()} })
	}
}

func (a *app) listProfiles(ctx context.Context, c *client.Client, _ []string) error {
	list, err := c.Profiles(ctx)
	if err != nil {
		return err
	}
	return show(a, list, func() (lines []string) {
		for _, profile := range list.Profiles {
			lines = append(lines, profile.Summary())
		}
		if lines == nil {
			a.warn("no profiles yet; save one with: skillpanel profile save NAME")
		}
		return lines
	})
}
