package main

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"puzzleq/cmd/internal/config"
)

const overview = `
Commands:
%s
Examples:
  submit light.in > light.out           one puzzle: exactly its answer
  submit tests.zip --out answers        an archive, with an answer file for each test
  submit tests --json                   a JSON line for each puzzle
  submit check tests --junit out.xml    judge the expected answers
  submit check tests --run ./solution   test a program
  submit wait $(submit --detach tests)  send now, collect later

Exit codes:
  0 every puzzle solved or correct      3 broker or workers unusable
  1 at least one was not                130 interrupted
  2 wrong usage, path or output, or no puzzle found
`

// printHelp shows, for a bare --help, the default command's flags and then
// all else that a new user needs.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	root := ctx.Model.Node
	if selected := ctx.Selected(); selected != nil && selected != root.DefaultCmd {
		return kong.DefaultHelpPrinter(options, ctx)
	}
	solve, err := kong.Trace(ctx.Kong, []string{root.DefaultCmd.Name})
	if err != nil {
		return err
	}
	if err := kong.DefaultHelpPrinter(options, solve); err != nil {
		return err
	}
	var commands strings.Builder
	for _, command := range root.Children {
		fmt.Fprintf(&commands, "  %-9s%s\n", command.Name, command.Help)
	}
	fmt.Fprintf(ctx.Stdout, overview, &commands)
	return config.List(ctx.Stdout, defaultSettings())
}
