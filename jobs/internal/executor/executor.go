// Package executor solves one puzzle under a worker's limits. Packs and plain
// requests both go through it.
package executor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"puzzleq/jobs/internal/scheduler"
	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
	"puzzleq/solvers"
)

// A Handler takes a puzzle to its outcome.
type Handler func(context.Context, solvers.Request) solvers.Outcome

// An Executor holds the limits that apply whatever a sender asks.
type Executor struct {
	Inputs     store.Bodies
	Handler    Handler
	MaxTimeout time.Duration
	MaxInput   wire.Limit
	MemoryName string // what the user calls the memory budget
	OnOutcome  func(solvers.Outcome)

	finished atomic.Uint64
}

// A Puzzle is an item, with what its pack or its request says of it.
type Puzzle struct {
	Batch   store.BatchID
	Task    solvers.Task
	Options *solvers.Options
	Item    *wire.Item

	// Isolated, if set, is called in place of the executor's handler.
	Isolated func(context.Context, solvers.Request) (solvers.Outcome, error)
}

// Run returns the puzzle's outcome. It fails if ctx ends before the handler is
// called, if a large file cannot be fetched, or if p.Isolated fails.
func (e *Executor) Run(ctx context.Context, memory *scheduler.Allowance, p Puzzle) (outcome solvers.Outcome, err error) {
	item := p.Item
	if item.Status != "" {
		return solvers.Outcome{Status: item.Status, Reason: item.Reason}, nil
	}
	if err := ctx.Err(); err != nil {
		return solvers.Outcome{}, err
	}
	if reason := e.MaxInput.Refuse(item.Input.Len()); reason != "" {
		return solvers.Outcome{Status: solvers.Invalid, Reason: reason}, nil
	}
	req := solvers.Request{
		Task: p.Task, Options: *p.Options, Input: item.Input.Bytes, Answer: item.Answer.Bytes,
		Limits: solvers.Limits{MaxTimeout: e.MaxTimeout, Memory: memory},
	}
	if item.HasStoredBody() {
		size := item.Input.Len() + item.Answer.Len()
		if most := memory.MaxFiles(); solvers.Bytes(size) > most {
			reason := fmt.Sprintf("its files have %s, past the %s that %s leaves for them", solvers.Bytes(size), most, cmp.Or(e.MemoryName, "the memory budget"))
			return solvers.Outcome{Status: solvers.Invalid, Reason: reason}, nil
		}
		err = memory.Load(ctx, size)
		if err == nil {
			req.Input, err = e.fetch(ctx, p.Batch, item.Input)
		}
		if err == nil {
			req.Answer, err = e.fetch(ctx, p.Batch, item.Answer)
		}
		if err != nil {
			return solvers.Outcome{}, err
		}
	}
	if p.Isolated == nil {
		outcome = e.Handler(ctx, req)
	} else if outcome, err = p.Isolated(ctx, req); err != nil {
		return solvers.Outcome{}, err
	}
	if !wire.KnownStatus(outcome.Status) {
		return solvers.Outcome{Status: solvers.Failed, Reason: fmt.Sprintf("the handler gave the unknown status %.20q", outcome.Status)}, nil
	}
	return outcome, nil
}

func (e *Executor) fetch(ctx context.Context, batch store.BatchID, body wire.Body) ([]byte, error) {
	if !body.Stored() {
		return body.Bytes, nil
	}
	return e.Inputs.Get(ctx, batch, body.Ref, func() {})
}

// Interrupted reports whether an outcome may be due only to the end of its
// context. A solver that returns the context's error is Failed.
func Interrupted(ctx context.Context, outcome *solvers.Outcome) bool {
	return slices.Contains([]solvers.Status{solvers.Cancelled, solvers.Failed, solvers.Timeout}, outcome.Status) && ctx.Err() != nil
}

// Count notes a puzzle that has ended.
func (e *Executor) Count(outcome *solvers.Outcome) {
	e.finished.Add(1)
	if e.OnOutcome != nil {
		e.OnOutcome(*outcome)
	}
}

// Finished counts the puzzles that have ended.
func (e *Executor) Finished() uint64 { return e.finished.Load() }
