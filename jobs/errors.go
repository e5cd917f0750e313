package jobs

import (
	"fmt"

	"puzzleq/jobs/internal/client"
	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/worker"
	"puzzleq/solvers"
)

// The errors to match with [errors.Is]. An error that the server gave is wrapped
// too, as a *jetstream.APIError.
var (
	// ErrNoJetStream means that the server or the account has no JetStream.
	ErrNoJetStream = store.ErrNoJetStream
	// ErrNotClustered means that [Config.Replicas] needs a cluster.
	ErrNotClustered = store.ErrNotClustered
	// ErrNoQueue means that [Config.Existing] found no queue.
	ErrNoQueue = store.ErrNoQueue

	// ErrStalled means that a call could not go on for the client's patience.
	// It comes with the cause, such as those that follow.
	ErrStalled = client.ErrStalled
	// ErrNoAnswer means that the broker is away or does not answer.
	ErrNoAnswer = store.ErrNoAnswer
	// ErrLoginRefused comes with ErrNoAnswer if the server will not let the
	// connection back in, as after a change of its password.
	ErrLoginRefused = store.ErrLoginRefused
	// ErrUnavailable means that the server is there but JetStream is not, as
	// when a leaf node has lost its hub, or a cluster its leader.
	ErrUnavailable = store.ErrUnavailable
	// ErrNoWorkers means that no worker serves the namespace.
	ErrNoWorkers = client.ErrNoWorkers

	// ErrUnknownBatch means that the broker has no such batch to collect.
	ErrUnknownBatch = client.ErrUnknownBatch
	// ErrLost means that part of a batch was deleted from the broker, and cannot
	// be sent again.
	ErrLost = client.ErrLost
	// ErrStopped means that [Batch.Stop] ended a Detach.
	ErrStopped = client.ErrStopped

	// ErrChildDied is for [WorkerConfig.Isolate] to return.
	ErrChildDied = worker.ErrChildDied
)

// A MemoryError reports a [WorkerConfig] with too little Memory for its
// Concurrency.
type MemoryError struct {
	Memory, Least solvers.Bytes
	Concurrency   int
}

func (e *MemoryError) Error() string {
	return fmt.Sprintf("%s of memory is too little for a concurrency of %d, which needs %s", e.Memory, e.Concurrency, e.Least)
}
