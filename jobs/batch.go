package jobs

import (
	"fmt"

	"puzzleq/jobs/internal/client"
	"puzzleq/jobs/internal/scheduler"
	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
	"puzzleq/solvers"
)

// A BatchID names a batch on its broker.
type BatchID = store.BatchID

// A Batch says what to do with a set of jobs. The zero value solves them.
type Batch struct {
	Task    solvers.Task
	Options solvers.Options

	// Priority sets the batch's share of the workers' time.
	Priority Priority

	// Label and Sender are shown by [Client.Status], cut to 200 bytes.
	Label, Sender string

	// Stop, once closed, makes Run cancel the batch yet account for all of
	// it: each job with no result, sent or not, yields a cancelled one. It makes
	// Detach fail with [ErrStopped].
	Stop <-chan struct{}

	// OnAbort, if set, gets the error of a Detach as soon as the batch is closed,
	// though its jobs may still be blocked.
	OnAbort func(error)
}

// A Priority is a batch's weight. Batches that all have work waiting share the
// workers' time in proportion to their weights. Any other value is Normal.
type Priority string

// The priorities, which weigh 1, 4 and 16.
const (
	Low    Priority = "low"
	Normal Priority = "normal"
	High   Priority = "high"
)

// Validate reports a priority that is none of the three.
func (p Priority) Validate() error {
	if p != p.orNormal() {
		return fmt.Errorf("%.20q is not a priority; choose low, normal or high", string(p))
	}
	return nil
}

func (p Priority) orNormal() Priority {
	if p == Low || p == High {
		return p
	}
	return Normal
}

// weights leaves out Normal, so that its packs carry none.
var weights = map[Priority]int{Low: scheduler.MinWeight, High: scheduler.MaxWeight}

func (b Batch) internal() client.Batch {
	const textSize = 200
	return client.Batch{
		Template: wire.Pack{Task: b.Task, Options: b.Options, Weight: weights[b.Priority]},
		Description: store.Description{
			Label: wire.Clip(b.Label, textSize), Sender: wire.Clip(b.Sender, textSize), Priority: string(b.Priority.orNormal()),
		},
		Stop: b.Stop, OnAbort: b.OnAbort,
	}
}
