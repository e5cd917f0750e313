package jobs

import (
	"time"

	"puzzleq/jobs/internal/store"
	"puzzleq/solvers"
)

// Status is a look at a queue. Its parts are read at different moments, so on a
// busy queue they need not add up. Its times are by the broker's clock.
type Status struct {
	Workers []WorkerStatus  `json:"workers"`
	Lanes   []LaneStatus    `json:"lanes"`
	Stores  []StoreStatus   `json:"stores"`
	Batches []BatchStatus   `json:"batches"` // the oldest first
	Running []RunningPuzzle `json:"running"` // the longest first; a few of each worker's
	Paused  []Pause         `json:"paused,omitempty"`
	Time    time.Time       `json:"time"`
}

// A Pause is a consumer that has packs, and that an operator has paused. Workers
// notice one within seconds.
type Pause struct {
	Consumer string    `json:"consumer"`
	Until    time.Time `json:"until"`
}

// WorkerStatus is what a live worker says of itself.
type WorkerStatus struct {
	Name        string `json:"name"`
	Version     string `json:"version"`
	Busy        int    `json:"busy"` // goroutines that are solving
	Concurrency int    `json:"concurrency"`
	Puzzles     uint64 `json:"puzzles"`           // finished since it started
	Stopping    bool   `json:"stopping,omitzero"` // it takes no more work
	Problem     string `json:"problem,omitzero"`  // why it cannot work
}

// LaneStatus is the depth of one lane, with what is being worked on.
type LaneStatus struct {
	Lane    Lane `json:"lane"`
	Packs   int  `json:"packs"`
	Puzzles int  `json:"puzzles"`
}

// A Lane is a part of the queue. Batches enter by "waiting" or "detached", and
// workers move slow ones to "waiting-split" or "detached-split".
type Lane = store.Lane

// StoreStatus says how full one stream is.
type StoreStatus struct {
	Stream   string        `json:"stream"`
	Messages uint64        `json:"messages"`
	Bytes    solvers.Bytes `json:"bytes"`
	MaxBytes solvers.Bytes `json:"max_bytes"` // -1 if there is no limit
	Replicas int           `json:"replicas"`
	Full     bool          `json:"full"` // it may refuse the next message
}

// BatchStatus is the progress of one batch.
type BatchStatus struct {
	ID      BatchID    `json:"id"`
	State   BatchState `json:"state"`
	Done    int        `json:"done"`
	Total   int        `json:"total"`            // so far, until AllSent
	Expires time.Time  `json:"expires,omitzero"` // set once it has finished

	Label    string    `json:"label"`
	Sender   string    `json:"sender"`
	Priority Priority  `json:"priority"`
	Started  time.Time `json:"started,omitzero"`
	AllSent  bool      `json:"all_sent"`
	// Silent is set if its submitter should be writing to it, and has not lately.
	Silent bool `json:"silent,omitzero"`

	Problems int     `json:"problems"` // results so far that are not solved or correct
	Busy     int     `json:"busy"`     // goroutines that are solving it
	Rate     float64 `json:"rate"`     // puzzles a second, lately
	// SecondsLeft is for the puzzles sent so far, at that rate. It is zero if
	// there is no rate.
	SecondsLeft float64 `json:"seconds_left,omitzero"`
}

// A BatchState is where a batch is in its life.
type BatchState string

// The states of a batch.
const (
	BatchWaiting   BatchState = "waiting"   // its submitter is waiting for it
	BatchSending   BatchState = "sending"   // detached, and not yet all stored
	BatchDetached  BatchState = "detached"  // stored, and not yet finished
	BatchFinished  BatchState = "finished"  // detached, and ready to be collected
	BatchCancelled BatchState = "cancelled" // by Cancel
)

// A RunningPuzzle is a puzzle that a worker is solving.
type RunningPuzzle struct {
	Batch   BatchID `json:"batch"`
	Name    string  `json:"name"`
	Worker  string  `json:"worker"`
	Seconds float64 `json:"seconds"` // since it started
}

// BatchDetail is a close look at one batch.
type BatchDetail struct {
	BatchStatus
	Time          time.Time       `json:"time"`
	FirstProblems []Problem       `json:"first_problems"` // up to five, with their texts cut short
	Running       []RunningPuzzle `json:"running"`        // the longest first
}

// A Problem is a result that is not solved or correct.
type Problem struct {
	Index  int            `json:"index"`
	Name   string         `json:"name"`
	Status solvers.Status `json:"status"`
	Reason string         `json:"reason"`
}
