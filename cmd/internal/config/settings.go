// Package config holds what submit and worker share: the settings that
// describe a deployment, and connecting to its broker.
package config

import (
	"errors"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/kelseyhightower/envconfig"

	"puzzleq/jobs"
	"puzzleq/solvers"
)

// Shared are the PUZZLEQ_ settings that both programs read. The limits apply
// to the worker inside submit too.
//
// No field has an envconfig tag, which would fall back to the bare name.
type Shared struct {
	Namespace   string        `desc:"keeps teams on one server apart"`
	Replicas    int           `desc:"copies of each new stream (3 on a cluster of three, else 1)"`
	Concurrency int           `desc:"puzzles solved at once (one for each core)"`
	MaxTimeout  time.Duration `split_words:"true" desc:"the most time that a puzzle gets, whatever --timeout says"`
	MaxInput    solvers.Bytes `split_words:"true" desc:"the largest puzzle file"`
	Memory      solvers.Bytes `desc:"the worker's memory budget (half of the container's or machine's)"`
}

// DefaultShared returns the settings that apply where no variable is set.
func DefaultShared() Shared {
	return Shared{Namespace: jobs.DefaultNamespace, MaxTimeout: jobs.DefaultMaxTimeout, MaxInput: jobs.DefaultMaxInput}
}

// Validate reports a setting that cannot work, by its name.
func (s Shared) Validate() error {
	if err := jobs.ValidateNamespace(s.Namespace); err != nil {
		return fmt.Errorf("PUZZLEQ_NAMESPACE: %w", err)
	}
	switch {
	case s.Replicas < 0 || s.Replicas > 5:
		return errors.New("PUZZLEQ_REPLICAS must be 1 to 5")
	case s.Concurrency < 0:
		return errors.New("PUZZLEQ_CONCURRENCY must be positive")
	case s.MaxTimeout <= 0:
		return errors.New("PUZZLEQ_MAX_TIMEOUT must be positive")
	case s.MaxInput <= 0:
		return errors.New("PUZZLEQ_MAX_INPUT must be positive")
	}
	return nil
}

// Queue says which queue to open.
func (s Shared) Queue(n NATS) jobs.Config {
	return jobs.Config{
		Namespace: s.Namespace, Replicas: s.Replicas, Domain: n.Domain, APIPrefix: n.APIPrefix,
		LimitNames: jobs.LimitNames{MaxInput: "PUZZLEQ_MAX_INPUT", Memory: "PUZZLEQ_MEMORY"},
	}
}

// Worker describes a worker for all kinds of puzzle.
func (s Shared) Worker() (jobs.WorkerConfig, error) {
	config := jobs.WorkerConfig{
		Handler:     Handler(),
		Concurrency: s.Concurrency,
		MaxTimeout:  s.MaxTimeout,
		MaxInput:    s.MaxInput,
		Memory:      s.Memory,
		Version:     Version(),
	}
	if config.Memory == 0 {
		config.Memory = defaultMemory()
	}
	return config, WithRemedy(config.Validate())
}

// Read sets each field of settings whose variable is set, and leaves the others
// as they are. A variable is named by its field's path: Puzzleq.MaxInput is
// PUZZLEQ_MAX_INPUT.
func Read[Settings any](settings *Settings) error {
	err := envconfig.Process("", settings)
	if bad, ok := errors.AsType[*envconfig.ParseError](err); ok {
		return fmt.Errorf("%s: %w", bad.KeyName, bad.Err)
	}
	return err
}

// List writes a table of the variables that [Read] reads, with their defaults:
// a field's tag, or else its value in defaults.
func List[Settings any](w io.Writer, defaults Settings) error {
	const rows = `
Settings, from the environment (defaults in brackets):
{{range .}}  {{usage_key .}}` + "\t" + `{{usage_description .}}
{{- with or (usage_default .) .Field.Interface}} ({{.}}){{end}}
{{end}}`
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	return errors.Join(envconfig.Usagef("", &defaults, table, rows), table.Flush())
}
