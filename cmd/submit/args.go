package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"puzzleq/cmd/internal/config"
	"puzzleq/jobs"
	"puzzleq/solvers"
	"puzzleq/solvers/all"
)

// parse returns the command that args ask for, ready to run.
func parse(ctx context.Context, args []string) (*kong.Context, error) {
	if len(args) == 0 {
		return nil, errors.New("name a file, a folder, an archive, or - for standard input; see submit --help")
	}
	if args[0] == "help" {
		args = append(args[1:], "--help")
	}
	// Building every command is a tenth of a short run, so solve is tried alone first.
	if isPlainlySolve(args) {
		var only struct {
			Solve solveCommand `cmd:"" default:"withargs"`
		}
		if _, parsed, err := parseBy(ctx, &only, args, kong.NoDefaultHelp()); err == nil {
			return parsed, nil
		}
	}
	parser, parsed, err := parseBy(ctx, &commands{}, args, kong.Help(printHelp))
	if hint := mistypedCommand(parser, args[0]); hint != nil {
		return nil, oneLine{hint}
	}
	if err != nil {
		return nil, misuse(parser.Model.Children, args, err)
	}
	return parsed, nil
}

func parseBy(ctx context.Context, grammar any, args []string, help kong.Option) (*kong.Kong, *kong.Context, error) {
	parser := kong.Must(grammar, help,
		kong.Name("submit"),
		kong.Vars{
			"version": "submit " + config.Version(), "kinds": all.Kinds().String(),
			"timeout": solvers.DefaultTimeout.String(), "patience": jobs.DefaultPatience.String(),
		},
		kong.KindMapper(reflect.String, kong.MapperFunc(verbatim)),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.BindToProvider(loadSettings),
	)
	parsed, err := parser.Parse(args)
	if err == nil {
		err = cmp.Or(checkValues(parsed), checkRepeats(parsed))
	}
	return parser, parsed, err
}

// isPlainlySolve reports whether args neither name a command nor may misspell one.
func isPlainlySolve(args []string) bool {
	for command := range reflect.TypeFor[commands]().Fields() {
		if slices.Contains(args, strings.ToLower(command.Name)) {
			return false
		}
	}
	return isPathOrFlag(args[0])
}

func isPathOrFlag(word string) bool {
	_, err := os.Lstat(word)
	return !errors.Is(err, fs.ErrNotExist) || strings.HasPrefix(word, "-")
}

// mistypedCommand reports a first word that is no path, but nearly a command.
func mistypedCommand(parser *kong.Kong, word string) error {
	if isPathOrFlag(word) {
		return nil
	}
	// The parser suggests a command only if it has no default to fall back on.
	root := parser.Model.Node
	defer func(solve *kong.Node) { root.DefaultCmd = solve }(root.DefaultCmd)
	root.DefaultCmd = nil
	if traced, err := kong.Trace(parser, []string{word}); err == nil && traced.Error != nil {
		if _, guess, ok := strings.Cut(traced.Error.Error(), ", did you mean "); ok {
			return fmt.Errorf("%s: no such file or command; did you mean %s", word, guess)
		}
	}
	return nil
}

// verbatim reads a string as it is. The parser's own decoder would replace the
// bytes of a path that are not UTF-8.
func verbatim(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("string")
	target.SetString(token.String())
	return err
}

// checkValues refuses a value that would pass for a flag not given, such as
// an unset variable's in --answers "$DIR".
func checkValues(parsed *kong.Context) error {
	for _, flag := range givenFlags(parsed) {
		switch value := flag.Target; {
		case value.Kind() == reflect.String && value.IsZero():
			return fmt.Errorf("--%s is empty", flag.Name)
		case value.CanInt() && value.Int() <= 0:
			return fmt.Errorf("--%s must be more than 0", flag.Name)
		}
	}
	return nil
}

// checkRepeats refuses a flag whose earlier value the parser would drop in silence.
func checkRepeats(parsed *kong.Context) error {
	flags := givenFlags(parsed)
	for i, flag := range flags {
		hasValue := !flag.IsBool() || slices.ContainsFunc(parsed.Args, func(arg string) bool { return strings.HasPrefix(arg, "--"+flag.Name+"=") })
		if hasValue && !flag.IsCumulative() && slices.Contains(flags[:i], flag) {
			return fmt.Errorf("--%s is given more than once, and takes one value", flag.Name)
		}
	}
	return nil
}

func givenFlags(parsed *kong.Context) (flags []*kong.Flag) {
	for _, step := range parsed.Path {
		if step.Flag != nil {
			flags = append(flags, step.Flag)
		}
	}
	return flags
}

// refuseFlags fails if one of the named flags was given. The reason follows its name.
func refuseFlags(parsed *kong.Context, reason string, names ...string) error {
	for _, flag := range givenFlags(parsed) {
		if slices.Contains(names, flag.Name) {
			return fmt.Errorf("--%s %s", flag.Name, reason)
		}
	}
	return nil
}

// misuse points to the help of the command that was meant.
func misuse(commands []*kong.Node, args []string, err error) error {
	at := slices.IndexFunc(args, func(arg string) bool {
		return slices.ContainsFunc(commands, func(command *kong.Node) bool { return command.Name == arg })
	})
	if at < 0 {
		return oneLine{fmt.Errorf("%w; see submit --help", err)}
	}
	code, word := exitUsage, args[at]
	if word == "checker" {
		code = exitJudgeFailed // to a judge, 2 would blame the contestant
	}
	if at > 0 {
		err = fmt.Errorf("%w; a command must be the first word", err)
	}
	return exit{code, oneLine{fmt.Errorf("%w; see submit %s --help", err, word)}}
}
