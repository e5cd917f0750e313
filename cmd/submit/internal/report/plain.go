package report

import (
	"io"

	"puzzleq/jobs"
	"puzzleq/solvers"
)

// A Listing is the [Reporter] that [Plain] returns.
type Listing struct {
	out stream // its lock guards the rest

	several bool
	first   *jobs.Result // held while it may be the only one
}

// Plain writes exactly the answer of a run's only puzzle, or else each answer
// under "==> name <==". An unsolved puzzle gets no heading, which would look
// like an empty answer.
func Plain(w io.Writer) *Listing {
	return &Listing{out: stream{name: "the answers", w: w}}
}

// Several says that the run has more than one puzzle, so that the first answer
// need not wait for the second result. It is safe from any goroutine.
func (l *Listing) Several() {
	l.out.recordUnchecked(l.startHeadings)
}

// Add implements [Reporter].
func (l *Listing) Add(result *jobs.Result) error {
	return l.out.record(func() {
		if !l.several && l.first == nil {
			l.first = new(*result)
			return
		}
		l.startHeadings()
		l.list(result)
	})
}

// Close implements [Reporter]. The one answer of a run that ended early gets
// a heading, since the run may have had more puzzles.
func (l *Listing) Close(end End) error {
	l.out.recordUnchecked(func() {
		if end.Err != nil {
			l.startHeadings()
		} else if l.first != nil {
			l.list(l.first)
			l.first = nil
		}
	})
	return l.out.close()
}

func (l *Listing) startHeadings() {
	l.several = true
	if l.first != nil {
		l.list(l.first)
		l.first = nil
	}
}

func (l *Listing) list(result *jobs.Result) {
	if result.Status != solvers.Solved {
		return
	}
	if l.several {
		l.out.text("==> ", Text(result.Name), " <==\n")
	}
	l.out.write(result.Output)
}
