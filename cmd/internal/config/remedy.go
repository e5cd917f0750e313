package config

import (
	"errors"
	"fmt"

	"puzzleq/jobs"
)

// WithRemedy adds what a user of the programs can do about an error of package
// jobs, which names no setting or command itself.
func WithRemedy(err error) error {
	var remedy string
	switch tooLittle, isMemory := errors.AsType[*jobs.MemoryError](err); {
	case isMemory:
		remedy = fmt.Sprintf("raise PUZZLEQ_MEMORY to %s, or lower PUZZLEQ_CONCURRENCY", tooLittle.Least)
	case errors.Is(err, jobs.ErrNoWorkers):
		remedy = "start `worker` with the same NATS_URL and namespace"
	case errors.Is(err, jobs.ErrLoginRefused):
		remedy = "check " + logins
	case errors.Is(err, jobs.ErrNoJetStream):
		remedy = "start it as `nats-server -js`, or enable JetStream for this account; behind a leaf node, check its hub and NATS_JS_DOMAIN"
	case errors.Is(err, jobs.ErrUnavailable):
		remedy = "check NATS_JS_DOMAIN, and that a leaf node's hub or most of a cluster is up"
	case errors.Is(err, jobs.ErrNotClustered):
		remedy = "unset PUZZLEQ_REPLICAS, or set it to 1"
	case errors.Is(err, jobs.ErrNoQueue):
		remedy = "check PUZZLEQ_NAMESPACE and NATS_URL, or start a worker"
	default:
		return err
	}
	return fmt.Errorf("%w; %s", err, remedy)
}
