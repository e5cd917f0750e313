package main

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"

	"puzzleq/jobs"
	"puzzleq/solvers"
)

// queueFlags set a batch's share of a fleet, and its name there.
type queueFlags struct {
	Priority jobs.Priority `default:"normal" placeholder:"normal" help:"The batch's share of the workers: low, normal or high, as 1 to 4 to 16."`
	Label    string        `placeholder:"TEXT" help:"What status calls the batch, if not the first path's base name."`
}

func (f queueFlags) newBatch(s settings, task solvers.Task, options solvers.Options, firstPath string) jobs.Batch {
	batch := jobs.Batch{Task: task, Options: options, Priority: f.Priority}
	if s.NATS.URL != nil { // status cannot reach a private broker
		batch.Label, batch.Sender = cmp.Or(f.Label, baseName(firstPath)), sender()
	}
	return batch
}

func baseName(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		path = full // so that "." is named
	}
	return filepath.Base(path)
}

// sender is user@host, as far as they are known.
func sender() string {
	host, _ := os.Hostname()
	if account, err := user.Current(); err == nil {
		return account.Username + "@" + host
	}
	return host
}
