package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skillpanel/skillpanel/daemon/client"
	"github.com/skillpanel/skillpanel/model"
)

func addDryRunFlag(command *cobra.Command, dryRun *bool) {
	command.Flags().BoolVarP(dryRun, "dry-run", "n", false, "show the change to the file, and make none")
}

func (a *app) toggleCommand(enabled bool) *cobra.Command {
	var force, dryRun, only bool
	command := &cobra.Command{
		Use: "disable NAME...", Short: "Turn skills off, by name or by a quoted pattern such as 'azure-*'", Args: cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeSkills(func(skill *model.SkillRow) bool { return only || skill.Toggleable && skill.On() != enabled }),
		RunE: a.withClient(brief, func(ctx context.Context, c *client.Client, names []string) error {
			request := model.Toggling(enabled, names...)
			request.Validate, request.Globs, request.DryRun, request.Only = !force, true, dryRun, only
			reply, err := c.Apply(ctx, request)
			if refusal, ok := errors.AsType[*model.Error](err); ok && refusal.Reason == model.RefusedNotUserInvocable {
				return fmt.Errorf("%w; --force toggles it anyway", err)
			} else if err != nil {
				return err
			}
			return showChange(a, model.BatchReply{Enabled: enabled, ApplyReply: reply}, reply, request.Kind().Describe(reply.Changed()))
		}),
	}
	command.Flags().BoolVarP(&force, "force", "f", false, "record the names even if they are not installed, or are locked")
	addDryRunFlag(command, &dryRun)
	if enabled {
		command.Use, command.Short = "enable NAME...", "Turn skills on, by name or by a quoted pattern such as 'go-*'"
		command.Flags().BoolVar(&only, "only", false, "also turn all other skills off")
	}
	return command
}

func (a *app) forgetCommand() *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use: "forget NAME...", Short: "Remove the workspace's entries for skills, such as ones no longer installed", Args: cobra.MinimumNArgs(1),
		ValidArgsFunction: a.complete(func(ctx context.Context, c *client.Client) (names []string) {
			if list, err := c.Skills(ctx); err == nil {
				for _, entry := range list.Orphans {
					names = append(names, entry.Text)
				}
			}
			return names
		}),
		RunE: a.withClient(brief, func(ctx context.Context, c *client.Client, names []string) error {
			reply, err := c.Apply(ctx, model.ApplyRequest{Forget: names, DryRun: dryRun})
			if err != nil {
				return err
			}
			return showChange(a, reply, reply, model.ChangeForgotten.Describe(reply.Changed()))
		}),
	}
	addDryRunFlag(command, &dryRun)
	return command
}

func (a *app) undoCommand() *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use: "undo", Short: "Reverse the last change, keeping what others did since", Args: cobra.NoArgs,
		RunE: a.withClient(brief, func(ctx context.Context, c *client.Client, _ []string) error {
			reply, err := c.Undo(ctx, dryRun)
			if err != nil {
				return err
			}
			return showChange(a, reply, reply, model.DescribeUndo(reply.Changed()))
		}),
	}
	addDryRunFlag(command, &dryRun)
	return command
}

// showChange prints the outcome of a change, as data or as the given summary.
func showChange[T any](a *app, data T, reply model.ApplyReply, summary string) error {
	for _, skipped := range reply.Errors {
		a.warn("skipped: " + skipped.Message)
	}
	for _, failure := range reply.SessionErrors {
		a.warn("saved, but not applied everywhere: " + failure)
	}
	if reply.Warning != "" {
		a.warn(reply.Warning)
	}
	return show(a, data, func() []string {
		switch {
		case reply.DryRun:
			a.warn("dry run, nothing written: " + summary)
			if reply.Diff == "" {
				return nil
			}
			return model.PrintableLines(reply.Diff)
		case reply.MutationID == "":
			return []string{summary}
		}
		return []string{summary + " · " + reply.String()}
	})
}
