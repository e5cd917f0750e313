package report

import (
	"errors"
	"sync"

	"puzzleq/jobs"
	"puzzleq/solvers"
)

var errVerdicts = errors.New("the batch was sent by check, so it has verdicts and no answers")

// AnswerFiles is the [Reporter] that [Files] returns. It is safe for
// concurrent use.
type AnswerFiles struct {
	answerName func(string) string

	mu       sync.Mutex
	dir      *Dir          // nil once it is closed
	reserved int           // how many puzzles have been through Reserve
	refused  map[int]error // by index: why a puzzle did not get its name
}

// Files writes each answer to a [Dir], under the name that answerName gives
// for its puzzle's. With force, an unsolved puzzle's old answer is renamed to
// end in ".stale".
//
// The answer of a puzzle that was given to Reserve is written by Arrived, so
// it waits for no other. Any other is written by Add, in its turn.
func Files(dir string, force bool, answerName func(name string) string) (*AnswerFiles, error) {
	d, err := OpenDir(dir, force)
	if err != nil {
		return nil, err
	}
	return &AnswerFiles{dir: d, answerName: answerName, refused: map[int]error{}}, nil
}

// Reserve takes the name of each puzzle in input order, before its result.
// Of two puzzles with one answer file, the earlier gets it.
func (f *AnswerFiles) Reserve(name string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.dir == nil {
		return
	}
	if err := f.dir.reserve(f.answerName(name)); err != nil {
		f.refused[f.reserved] = err
	}
	f.reserved++
}

// Arrived takes results in any order.
func (f *AnswerFiles) Arrived(result *jobs.Result) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.dir == nil || result.Index >= f.reserved {
		return nil
	}
	refusal := f.refused[result.Index]
	delete(f.refused, result.Index)
	return f.write(result, refusal)
}

// Add implements [Reporter].
func (f *AnswerFiles) Add(result *jobs.Result) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case result.Index < f.reserved:
		return nil
	case result.Status == solvers.Correct || result.Status == solvers.Wrong:
		return cannotWrite(f.dir.root.Name(), errVerdicts)
	}
	return f.write(result, f.dir.reserve(f.answerName(result.Name)))
}

func (f *AnswerFiles) write(result *jobs.Result, refusal error) error {
	c := change{order: result.Index, name: f.answerName(result.Name), content: result.Output, stale: result.Status != solvers.Solved}
	return f.dir.submit(c, refusal)
}

// Close implements [Reporter].
func (f *AnswerFiles) Close(End) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	dir := f.dir
	f.dir = nil
	return dir.Close()
}
