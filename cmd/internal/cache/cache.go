// Package cache keeps the outcomes of slow puzzles in a local folder, so that
// a rerun sends only the jobs that are new, unfinished or quick.
//
// A worker stamps an outcome with a digest of its request and of the solvers'
// version. The submitter stores it under that digest, and serves it only for
// a job that has the same one.
package cache

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"

	"puzzleq/jobs"
	"puzzleq/solvers"
)

// maxQueued bounds the outcomes that wait for the disk. More are dropped, so
// that a slow disk never holds up a fleet.
const maxQueued = 4096

// A Cache serves one batch. Its jobs pass through [Cache.Misses], and their
// results through [Cache.Store] as they arrive and [Cache.Renumber] in order.
// A nil Cache changes nothing.
type Cache struct {
	folder  *folder
	scope   func() scope
	timeout time.Duration
	hits    atomic.Int64

	mu     sync.Mutex
	misses []miss // those whose results may still come
	first  int    // the index of misses[0] among all misses

	queue  chan entry
	writer sync.WaitGroup
}

// A miss is a job that was passed on.
type miss struct {
	index int // among all jobs
	key   fingerprint
}

type entry struct {
	key     fingerprint
	outcome solvers.Outcome
}

// Open uses the folder at path, which is made when there is something to keep.
func Open(path string, batch jobs.Batch) *Cache {
	c := &Cache{
		folder:  openFolder(path),
		scope:   sync.OnceValue(func() scope { return newScope(solvers.Version(), batch.Task, batch.Options) }),
		timeout: cmp.Or(batch.Options.Timeout, solvers.DefaultTimeout),
		queue:   make(chan entry, maxQueued),
	}
	c.writer.Go(func() {
		c.scope() // hashes the solvers' source while the caller connects
		for e := range c.queue {
			_ = c.folder.write(e.key, e.outcome) // a failure costs only speed
		}
	})
	return c
}

// Misses yields the jobs that have no stored outcome, and gives the results of
// the others to onHit. It may run beside the other methods.
func (c *Cache) Misses(all jobs.Jobs, onHit func(jobs.Result)) jobs.Jobs {
	if c == nil {
		return all
	}
	return func(yield func(jobs.Job, error) bool) {
		index := -1
		for job, err := range all {
			if err != nil {
				yield(job, err)
				return
			}
			index++
			key := c.scope().fingerprint(job.Input, job.Answer)
			if outcome, ok := c.lookUp(key, job); ok {
				c.hits.Add(1)
				onHit(jobs.Result{Index: index, Name: job.Name, Outcome: outcome})
				continue
			}
			c.mu.Lock()
			c.misses = append(c.misses, miss{index, key})
			c.mu.Unlock()
			if !yield(job, nil) {
				return
			}
		}
	}
}

// lookUp ignores an outcome that took longer than this batch allows.
func (c *Cache) lookUp(key fingerprint, job jobs.Job) (solvers.Outcome, bool) {
	if job.Status != "" || !c.folder.mayHave(key) {
		return solvers.Outcome{}, false
	}
	outcome, ok := c.folder.read(key)
	return outcome, ok && outcome.Elapsed <= c.timeout && outcome.Digest == c.scope().digest(job.Input, job.Answer)
}

// Store keeps the outcome of a miss if its worker computed it for that job,
// with these solvers. It changes the result's index to that among all jobs.
func (c *Cache) Store(result *jobs.Result) {
	if c == nil {
		return
	}
	c.mu.Lock()
	job := c.misses[result.Index-c.first]
	c.mu.Unlock()
	if result.Digest != "" && job.key.begins(result.Digest) && storable(result.Outcome) {
		select {
		case c.queue <- entry{job.key, result.Outcome}:
		default:
		}
	}
	result.Index = job.index
}

// Renumber changes the index of a miss's result to that among all jobs, and
// forgets the misses before it.
func (c *Cache) Renumber(result *jobs.Result) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.misses, c.first = c.misses[result.Index-c.first:], result.Index
	result.Index = c.misses[0].index
}

// Close finishes storing, and returns how many results came from the cache.
func (c *Cache) Close() (hits int) {
	if c == nil {
		return 0
	}
	close(c.queue)
	c.writer.Wait()
	return int(c.hits.Load())
}
