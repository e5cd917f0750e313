package cache

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"puzzleq/jobs"
	"puzzleq/solvers"
)

// An outcome is worth keeping if it took longer than this to compute. The
// second part leaves out files that take about as long to hash and store.
const (
	minTime        = 10 * time.Millisecond
	minTimePerByte = 10 * time.Nanosecond
)

// Stamp makes a handler set the Digest of each outcome that is worth keeping.
// The cache stores no other.
func Stamp(handler jobs.Handler) jobs.Handler {
	return func(ctx context.Context, req solvers.Request) solvers.Outcome {
		outcome := handler(ctx, req)
		size := len(req.Input) + len(req.Answer) + len(outcome.Output)
		if storable(outcome) && outcome.Elapsed > minTime+time.Duration(size)*minTimePerByte {
			outcome.Digest = newScope(solvers.Version(), req.Task, req.Options).digest(req.Input, req.Answer)
		}
		return outcome
	}
}

// storable refuses every status that can depend on a limit or on chance.
func storable(outcome solvers.Outcome) bool {
	definite := outcome.Status.OK() || outcome.Status == solvers.Wrong || outcome.Status == solvers.Unsolvable
	return definite && len(outcome.Output) <= maxOutput
}

// A scope is all that decides an outcome besides the puzzle's own files.
type scope struct {
	text string
	seed uint64 // a hash of text
}

func newScope(version string, task solvers.Task, options solvers.Options) scope {
	options.Timeout = 0 // it decides only whether there is a definite outcome
	text := fmt.Sprintf("%s %d %+v", version, task, options)
	return scope{text, xxhash.Sum64String(text)}
}

// A fingerprint is a hash of a request that is cheap enough to take of every
// job. It names an entry, but two requests may share one.
type fingerprint uint64

func (f fingerprint) String() string { return fmt.Sprintf("%016x", uint64(f)) }

// begins reports whether a digest was made with this fingerprint.
func (f fingerprint) begins(digest string) bool { return strings.HasPrefix(digest, f.String()) }

func (s scope) fingerprint(input, answer []byte) fingerprint {
	// The odd factor keeps equal files from cancelling out.
	return fingerprint(s.seed ^ xxhash.Sum64(input) ^ 3*xxhash.Sum64(answer))
}

// digest identifies a request without collisions: its fingerprint, then its SHA-256.
func (s scope) digest(input, answer []byte) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %d ", s.text, len(input))
	hash.Write(input)
	hash.Write(answer)
	return fmt.Sprintf("%s%x", s.fingerprint(input, answer), hash.Sum(nil))
}
