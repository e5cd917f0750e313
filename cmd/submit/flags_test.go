package main

import (
	"bytes"
	"os"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/alecthomas/kong"

	"puzzleq/cmd/internal/config"
	"puzzleq/solvers"
)

func TestEachOptionOfAPuzzleHasItsFlag(t *testing.T) {
	// Each differs from its option's default.
	examples := map[string]string{"kind": "peg", "timeout": "3s", "fleet": "5,2"}
	table := slices.Collect(solvers.OptionTable())
	if flags := reflect.TypeFor[puzzleFlags]().NumField(); flags != len(table) {
		t.Errorf("there are %d flags for %d options", flags, len(table))
	}
	for _, option := range table {
		text, arg := "true", "--"+option.Name
		if !option.Switch {
			text = examples[option.Name]
			arg += "=" + text
		}
		want := solvers.Options{Timeout: solvers.DefaultTimeout}
		if err := option.SetText(&want, text); err != nil || text == "" {
			t.Fatalf("%s needs an example: %v", option.Name, err)
		}
		var flags puzzleFlags
		if _, _, err := parseBy(t.Context(), &flags, []string{arg}, kong.NoDefaultHelp()); err != nil {
			t.Errorf("%s: %v", arg, err)
		} else if got := flags.options(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %+v, want %+v", arg, got, want)
		}
	}
}

func TestTheManualNamesEveryFlagAndSetting(t *testing.T) {
	var manual []byte
	for _, page := range []string{"cli.md", "generating.md", "status.md", "worker.md"} {
		text, err := os.ReadFile("../../docs/" + page)
		if err != nil {
			t.Fatal(err)
		}
		manual = append(manual, text...)
	}
	var settings bytes.Buffer
	if err := config.List(&settings, defaultSettings()); err != nil {
		t.Fatal(err)
	}
	names := regexp.MustCompile(`[A-Z]+_[A-Z_]+`).FindAllString(settings.String(), -1)
	parser, _, _ := parseBy(t.Context(), &commands{}, nil, kong.NoDefaultHelp()) // only its model is wanted
	for _, command := range parser.Model.Leaves(false) {
		for _, flag := range slices.Concat(command.AllFlags(false)...) {
			names = append(names, "--"+flag.Name)
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if !regexp.MustCompile(name + `[^\w-]`).Match(manual) {
			t.Errorf("the manual does not name %s", name)
		}
	}
}
