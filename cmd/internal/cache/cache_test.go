package cache

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"puzzleq/jobs"
	"puzzleq/solvers"
)

// echo answers with its input, and claims to have taken so long.
func echo(status solvers.Status, elapsed time.Duration) jobs.Handler {
	return Stamp(func(_ context.Context, req solvers.Request) solvers.Outcome {
		return solvers.Outcome{Status: status, Output: req.Input, Elapsed: elapsed}
	})
}

var slow = echo(solvers.Solved, time.Second)

func job(input string) jobs.Job { return jobs.Job{Name: input, Input: []byte(input)} }

// run takes jobs through a cache as submit does, checks that each gets its own
// answer, and returns the number of hits.
func run(t *testing.T, dir string, batch jobs.Batch, worker jobs.Handler, all ...jobs.Job) int {
	t.Helper()
	cache, got, sent := Open(dir, batch), make([]string, len(all)), 0
	keep := func(result jobs.Result) { got[result.Index] = string(result.Output) }
	for job, err := range cache.Misses(jobs.Of(all...), keep) {
		must(t, err)
		request := solvers.Request{Task: batch.Task, Options: batch.Options, Input: job.Input, Answer: job.Answer}
		result := jobs.Result{Index: sent, Outcome: worker(t.Context(), request)}
		arrived := result
		cache.Store(&arrived)
		if cache.Renumber(&result); arrived.Index != result.Index {
			t.Errorf("Store and Renumber disagree on miss %d", sent)
		}
		keep(result)
		sent++
	}
	if !slices.EqualFunc(got, all, func(output string, job jobs.Job) bool { return output == string(job.Input) }) {
		t.Errorf("got the answers %.20q", got)
	}
	return cache.Close()
}

func entries(t *testing.T, dir string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "*", "*"))
	must(t, err)
	return files
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnOutcomeIsServedOnlyForItsOwnRequest(t *testing.T) {
	stored := jobs.Job{Input: []byte("ab"), Answer: []byte("c")}
	options := func(o solvers.Options) jobs.Batch { return jobs.Batch{Options: o} }
	for name, test := range map[string]struct {
		batch jobs.Batch
		job   jobs.Job
		hits  int
	}{
		"the same":            {job: stored, hits: 1},
		"a longer timeout":    {batch: options(solvers.Options{Timeout: time.Hour}), job: stored, hits: 1},
		"too short a timeout": {batch: options(solvers.Options{Timeout: time.Millisecond}), job: stored},
		"another task":        {batch: jobs.Batch{Task: solvers.Check}, job: stored},
		"another option":      {batch: options(solvers.Options{Strict: true}), job: stored},
		"another fleet":       {batch: options(solvers.Options{Fleet: solvers.Fleet{1}}), job: stored},
		"another answer":      {job: jobs.Job{Input: stored.Input, Answer: []byte("d")}},
		"another split":       {job: jobs.Job{Input: []byte("a"), Answer: []byte("bc")}},
		"a settled job":       {job: jobs.Job{Input: stored.Input, Answer: stored.Answer, Status: solvers.Invalid}},
	} {
		dir := t.TempDir()
		run(t, dir, jobs.Batch{}, slow, stored)
		if hits := run(t, dir, test.batch, slow, test.job); hits != test.hits {
			t.Errorf("%s: %d hits", name, hits)
		}
	}
}

func TestOnlySlowDefiniteOutcomesOfTheSameRequestAreStored(t *testing.T) {
	restamped := func(version, input string) jobs.Handler {
		return func(ctx context.Context, req solvers.Request) solvers.Outcome {
			outcome := slow(ctx, req)
			outcome.Digest = newScope(version, req.Task, req.Options).digest([]byte(input), nil)
			return outcome
		}
	}
	stores := func(worker jobs.Handler) bool {
		dir := t.TempDir()
		run(t, dir, jobs.Batch{}, worker, job("a"))
		return len(entries(t, dir)) > 0
	}
	for _, status := range solvers.Statuses() {
		want := slices.Contains([]solvers.Status{solvers.Solved, solvers.Correct, solvers.Wrong, solvers.Unsolvable}, status)
		if stores(echo(status, time.Second)) != want {
			t.Errorf("%s: stored is not %v", status, want)
		}
	}
	for name, worker := range map[string]jobs.Handler{
		"quick":          echo(solvers.Solved, minTime),
		"other solvers":  restamped("other", "a"),
		"another puzzle": restamped(solvers.Version(), "b"),
		"no digest": func(_ context.Context, req solvers.Request) solvers.Outcome {
			return solvers.Outcome{Status: solvers.Solved, Output: req.Input, Elapsed: time.Second}
		},
	} {
		if stores(worker) {
			t.Errorf("%s: it was stored", name)
		}
	}
}

func TestADamagedOrMisplacedEntryIsSolvedAgainAndReplaced(t *testing.T) {
	dir, other := t.TempDir(), t.TempDir()
	run(t, dir, jobs.Batch{}, slow, job("a"))
	run(t, other, jobs.Batch{}, slow, job("b"))
	path := entries(t, dir)[0]
	sound, err := os.ReadFile(path)
	must(t, err)
	misplaced, err := os.ReadFile(entries(t, other)[0])
	must(t, err)
	damaged := [][]byte{misplaced}
	for i := range sound {
		flipped := slices.Clone(sound)
		flipped[i] ^= 1
		damaged = append(damaged, flipped, sound[:i])
	}
	for _, content := range damaged {
		must(t, os.WriteFile(path, content, 0o600))
		if run(t, dir, jobs.Batch{}, slow, job("a")) > 0 {
			t.Fatalf("%q was served", content)
		}
	}
	if run(t, dir, jobs.Batch{}, slow, job("a")) == 0 {
		t.Error("the entry was not replaced")
	}
}

func TestConcurrentRunsShareAFolder(t *testing.T) {
	dir, all := t.TempDir(), make([]jobs.Job, maxProbes+100)
	for i := range all {
		all[i] = job(fmt.Sprint(i % 200))
	}
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() { run(t, dir, jobs.Batch{}, slow, all...) })
	}
	runs.Wait()
	if hits := run(t, dir, jobs.Batch{}, slow, all...); hits != len(all) {
		t.Errorf("%d hits of %d", hits, len(all))
	}
}

func TestAFullShardLosesItsLeastRecentlyUsedEntriesAndNothingElse(t *testing.T) {
	const capacity = 16
	f := folder{path: t.TempDir(), shardSize: capacity * blockSize}
	must(t, f.write(0, solvers.Outcome{}))
	foreign := filepath.Join(f.shardPath(0), "notes")
	must(t, os.WriteFile(foreign, []byte(strings.Repeat("x", 2*capacity*blockSize)), 0o600))
	must(t, os.Chtimes(foreign, time.Time{}, time.Unix(1, 0)))
	for key := fingerprint(1); key < 5*capacity; key++ {
		if _, ok := f.read(0); !ok {
			t.Fatal("the entry in use was evicted")
		}
		must(t, f.write(key, solvers.Outcome{}))
		must(t, os.Chtimes(f.entryPath(key), time.Time{}, time.Unix(int64(key), 0)))
		if count := len(f.keys(0)); count > capacity || count < min(int(key), capacity*3/4) {
			t.Fatalf("%d entries after %d writes", count, key)
		}
	}
	_, err := os.Stat(foreign)
	must(t, err)
}
