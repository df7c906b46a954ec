package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillpanel/skillpanel/daemon/client"
	"github.com/skillpanel/skillpanel/model"
)

// complete offers the names that a function finds, less those already typed. A
// failure offers nothing.
func (a *app) complete(names func(context.Context, *client.Client) []string) cobra.CompletionFunc {
	return func(command *cobra.Command, typed []string, prefix string) (found []string, _ cobra.ShellCompDirective) {
		a.workspaces = slices.Compact(a.workspaces) // cobra parses the flags twice to complete
		_ = a.withClient(brief, func(ctx context.Context, c *client.Client, _ []string) error {
			found = slices.DeleteFunc(names(ctx, c), func(name string) bool {
				// Shells expand what they are offered, and these names come from a project's files.
				return !strings.HasPrefix(name, prefix) || slices.Contains(typed, name) ||
					strings.ContainsAny(name, "$`\\\"'<>(){};&|") || model.Printable(name) != name
			})
			return nil
		})(command, nil)
		return found, cobra.ShellCompDirectiveNoFileComp
	}
}

func (a *app) completeSkills(wanted func(*model.SkillRow) bool) cobra.CompletionFunc {
	return a.complete(func(ctx context.Context, c *client.Client) (names []string) {
		if list, err := c.Skills(ctx); err == nil {
			for i := range list.Skills {
				if wanted(&list.Skills[i]) {
					names = append(names, list.Skills[i].Name)
				}
			}
		}
		return names
	})
}

func profileNames(ctx context.Context, c *client.Client) (names []string) {
	list, _ := c.Profiles(ctx)
	for _, profile := range list.Profiles {
		names = append(names, profile.Name)
	}
	return names
}
