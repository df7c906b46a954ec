//go:build manpage

package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// The release build runs this with its tag, which keeps a Markdown library out of the binary.
func init() {
	extraCommands = append(extraCommands, func() *cobra.Command {
		return &cobra.Command{
			Use: "man DIR", Hidden: true, Args: cobra.ExactArgs(1),
			RunE: func(command *cobra.Command, args []string) error {
				command.Root().DisableAutoGenTag = true
				return doc.GenManTree(command.Root(), &doc.GenManHeader{Section: "1", Source: "skillpanel"}, args[0])
			},
		}
	})
}
