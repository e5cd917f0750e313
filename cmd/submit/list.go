package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"puzzleq/cmd/submit/internal/archive"
	"puzzleq/cmd/submit/internal/report"
	"puzzleq/solvers"
	"puzzleq/solvers/all"
)

// A listed file is one line of --list.
type listed struct {
	Name    string       `json:"name"`
	Skipped bool         `json:"skipped"`
	Kind    solvers.Name `json:"kind"`
	Answer  string       `json:"answer"`
	Reason  string       `json:"reason"`
}

// list prints each file in place of a run. It is a dry run of any command line,
// so the flags for sending and for writing files are not refused.
func (t *tests) list(ctx context.Context, flags outputFlags) error {
	ctx, cancel := flags.withDeadline(ctx)
	defer cancel(nil)
	out, kinds := bufio.NewWriter(os.Stdout), all.Kinds()
	defer out.Flush() // on the way out with another error
	for entry, err := range t.entries(ctx) {
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return err
		}
		file := listed{Name: entry.Name, Skipped: entry.Role != archive.Test, Answer: entry.AnswerName}
		if entry.Problem == nil {
			file.Kind, _, entry.Problem = kinds.Parse(entry.Input, t.options)
		}
		if entry.Problem != nil {
			file.Reason = entry.Problem.Error()
		}
		if err := file.write(out, flags.JSON); err != nil {
			return err
		}
	}
	return out.Flush()
}

func (f listed) write(w io.Writer, asJSON bool) (err error) {
	name, answer, reason := report.Text(f.Name), report.Text(cmp.Or(f.Answer, "-")), report.Text(f.Reason)
	switch {
	case asJSON:
		err = writeJSON(w, f)
	case f.Skipped:
		_, err = fmt.Fprintf(w, "%s\tskipped\t%s\n", name, reason)
	case f.Reason != "":
		_, err = fmt.Fprintf(w, "%s\t%s\t%s\tinvalid: %s\n", name, cmp.Or(f.Kind, "unknown"), answer, reason)
	default:
		_, err = fmt.Fprintf(w, "%s\t%s\t%s\n", name, f.Kind, answer)
	}
	return err
}
