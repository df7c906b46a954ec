package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillpanel/skillpanel/daemon/client"
	"github.com/skillpanel/skillpanel/model"
)

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{Use: "list", Short: "List the skills, with state and cost", Args: cobra.NoArgs, RunE: a.withClient(brief, a.list)}
}

func (a *app) list(ctx context.Context, c *client.Client, _ []string) error {
	list, err := c.Skills(ctx)
	if err != nil {
		return err
	}
	for _, problem := range list.Errors {
		if problem.Kind == model.ProblemSkill {
			problem.Cause = "will not load: " + problem.Cause
		}
		a.warn(problem.String())
	}
	return show(a, list, func() []string {
		if len(list.Skills) == 0 {
			a.warn("no skills yet; a skill is a folder with a SKILL.md, in .qwen/skills or ~/.qwen/skills")
			return nil
		}
		rows := [][]string{{"STATE", "NAME", "LEVEL", "TOKENS", "NOTES", "DESCRIPTION"}}
		for _, skill := range list.Skills {
			state := "off"
			if skill.On() {
				state = "on"
			}
			rows = append(rows, []string{
				state, skill.Name, string(skill.Level), model.Approx(skill.Tokens), strings.Join(skill.Badges(), ", "), skill.Description,
			})
		}
		return append(a.table(rows), "", list.Summary())
	})
}

func (a *app) whyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "why NAME", Short: "Explain why a skill is on or off, and how to change that", Args: cobra.ExactArgs(1),
		ValidArgsFunction: a.completeSkills(func(*model.SkillRow) bool { return true }),
		RunE: a.withClient(brief, func(ctx context.Context, c *client.Client, args []string) error {
			why, err := c.Why(ctx, args[0])
			if err != nil {
				return err
			}
			return show(a, why, func() []string {
				lines := []string{strings.Join(append([]string{why.Skill.Name, string(why.Skill.Level)}, why.Skill.Badges()...), " · "), why.Summary}
				for _, fact := range why.Facts() {
					lines = append(lines, "  "+fact)
				}
				return append(lines, why.Advice)
			})
		}),
	}
}

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Find skills that will not load, and settings that do not work", Args: cobra.NoArgs,
		RunE: a.withClient(brief, func(ctx context.Context, c *client.Client, _ []string) error {
			diagnosis, err := c.Doctor(ctx)
			if err != nil {
				return err
			}
			err = show(a, diagnosis, func() (lines []string) {
				for _, finding := range diagnosis.Findings {
					lines = append(lines, string(finding.Severity)+": "+finding.Cause)
					for _, detail := range finding.Details() {
						lines = append(lines, "  "+detail)
					}
					lines = append(lines, "")
				}
				return append(lines, diagnosis.Summary())
			})
			if err == nil && diagnosis.Broken() > 0 {
				return exitStatus(exitFailed)
			}
			return err
		}),
	}
}

func (a *app) historyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "history", Short: "List the changes made here, newest first", Args: cobra.NoArgs,
		RunE: a.withClient(brief, func(ctx context.Context, c *client.Client, _ []string) error {
			history, err := c.History(ctx)
			if err != nil {
				return err
			}
			if history.Damaged > 0 {
				a.warn("skipped " + model.Count(history.Damaged, "damaged record"))
			}
			return show(a, history, func() (lines []string) {
				for _, change := range history.Changes {
					lines = append(lines, change.Line())
				}
				if lines == nil {
					a.warn("no change has been made here yet")
				}
				return lines
			})
		}),
	}
}

func (a *app) sessionsCommand() *cobra.Command {
	var refresh bool
	command := &cobra.Command{
		Use: "sessions", Short: "List the agent sessions that are running in this workspace", Args: cobra.NoArgs,
		RunE: a.withClient(brief, func(ctx context.Context, c *client.Client, _ []string) error {
			ask := c.LiveSessions
			if refresh {
				ask = c.RefreshLiveSessions
			}
			report, err := ask(ctx)
			if err != nil {
				return err
			}
			return show(a, report, func() []string {
				if len(report.Sessions) == 0 {
					a.warn("no session is running in this workspace")
					return nil
				}
				rows := [][]string{{"SESSION", "KIND", "WHERE", "STATE"}}
				for _, s := range report.Sessions {
					rows = append(rows, []string{fmt.Sprintf("%.8s", s.ID), string(s.Holder), s.Where, s.Describe()})
				}
				return a.table(rows)
			})
		}),
	}
	command.Flags().BoolVar(&refresh, "refresh", false, "first retry those that are not up to date")
	return command
}

func (a *app) watchCommand() *cobra.Command {
	return &cobra.Command{Use: "watch", Short: "Print the workspace's events as they happen", Args: cobra.NoArgs, RunE: a.withClient(lasting, a.watch)}
}

func (a *app) watch(ctx context.Context, c *client.Client, _ []string) error {
	connected := false
	for event, err := range c.Events(ctx) {
		_, refused := errors.AsType[*client.Error](err)
		switch {
		case refused && !connected:
			return err
		case err != nil:
			a.warn("offline, reconnecting: " + err.Error())
		case event.Type == client.EventConnected:
			connected, a.warned = true, nil
			a.warn("watching; ctrl+c stops")
		default:
			if err := show(a, event, func() []string { return []string{time.Now().Format(time.TimeOnly) + "  " + event.Summary()} }); err != nil {
				return err
			}
		}
	}
	return nil
}
