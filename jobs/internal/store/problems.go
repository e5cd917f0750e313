package store

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go/jetstream"

	"puzzleq/jobs/internal/wire"
	"puzzleq/solvers"
)

// A Problem is a result that is not OK, cut short for an operator's view.
type Problem struct {
	Index  int            `json:"index"`
	Name   string         `json:"name"`
	Status solvers.Status `json:"status"`
	Reason string         `json:"reason"`
}

// A Tally counts problems, and keeps the first few by index.
type Tally struct {
	Count int
	First []Problem
}

// Add counts the problems among results.
func (t *Tally) Add(results wire.Results) {
	const textSize = 160
	for i := range results.Items {
		if r := &results.Items[i]; !r.Status.OK() {
			t.Count++
			t.keep(Problem{results.First + i, wire.Clip(r.Name, textSize), r.Status, wire.Clip(r.Reason, textSize)})
		}
	}
}

func (t *Tally) keep(problem Problem) {
	const kept = 5
	at, known := slices.BinarySearchFunc(t.First, problem, func(a, b Problem) int { return a.Index - b.Index })
	if at < kept && !known {
		t.First = slices.Insert(t.First, at, problem)
		t.First = t.First[:min(len(t.First), kept)]
	}
}

func (s *Store) problemsOf(batch BatchID, count string) string {
	return s.Namespace.Subject(outputsToken, string(batch), problemsToken, count)
}

// PublishProblems notes the problems among results of a detached batch, which
// nobody may be reading. The count is in the subject, so a listing sums it.
func (s *Store) PublishProblems(ctx context.Context, batch BatchID, results wire.Results) error {
	var tally Tally
	if tally.Add(results); tally.Count == 0 {
		return nil
	}
	// The id keeps most results that are stored twice from counting twice.
	id := jetstream.WithMsgID(fmt.Sprint(batch, " ", tally.First[0].Index))
	_, err := s.publish(ctx, s.results, s.problemsOf(batch, strconv.Itoa(tally.Count)), encode(tally.First), id)
	return err
}

// FirstProblems returns the first of the earliest problems that were noted.
func (s *Store) FirstProblems(ctx context.Context, batch BatchID) ([]Problem, error) {
	var tally Tally
	notes, _, err := s.readBatch(ctx, s.results, s.problemsOf(batch, "*"), 0, 0)
	for _, note := range notes {
		for _, problem := range decode[[]Problem](note.Data) {
			tally.keep(problem)
		}
	}
	return tally.First, err
}
