package main

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"

	"puzzleq/cmd/submit/internal/archive"
	"puzzleq/cmd/submit/internal/report"
	"puzzleq/jobs"
	"puzzleq/solvers"
	"puzzleq/solvers/all"
)

type inputFlags struct {
	Paths   []string `arg:"" name:"path" help:"A file, a folder, a zip, 7z or tar archive, or - for standard input."`
	Include []string `group:"Input" sep:"none" placeholder:"GLOB" help:"Take only the tests that match. Repeatable."`
	Exclude []string `group:"Input" sep:"none" placeholder:"GLOB" help:"Leave out the files that match. Repeatable."`
	List    bool     `group:"Input" help:"Only list each input, and each skipped file with the reason."`
}

// tests turns the files under some paths into jobs.
type tests struct {
	source  *archive.Source
	paths   []string
	reading archive.Options
	task    solvers.Task
	options solvers.Options
	skipped atomic.Int64
	// onJob, if set, is called with each job's entry just before jobs yields it.
	onJob func(archive.Entry)
}

// open prepares to read the paths. Answer files are read only if reading asks
// for them, or to be listed.
func (f inputFlags) open(s settings, task solvers.Task, options solvers.Options, reading archive.Options) (*tests, error) {
	reading.Include, reading.Exclude = f.Include, f.Exclude
	reading.Answers = reading.Answers || f.List
	reading.MaxInput, reading.Stdin = s.Puzzleq.MaxInput, os.Stdin
	reading.Identify = identifier(options.Kind)
	source, err := archive.Open(f.Paths, reading)
	if err != nil {
		return nil, oneLine{err}
	}
	return &tests{source: source, paths: f.Paths, reading: reading, task: task, options: options}, nil
}

// identifier returns the function that says which kind a file resembles, if any,
// and why it is invalid. It ignores --strict, so that a puzzle that --strict
// refuses is reported and not skipped. An invalid file's kind is told from its
// content alone, since with --kind every file would resemble that kind.
func identifier(given solvers.Name) func([]byte) (solvers.Name, error) {
	kinds := all.Kinds()
	return func(file []byte) (solvers.Name, error) {
		kind, _, err := kinds.Parse(file, solvers.Options{Kind: given})
		if err != nil {
			// A puzzle whose lines end in CR alone is invalid, but still resembles one.
			kind, _, _ = kinds.Parse(bytes.ReplaceAll(file, []byte("\r"), []byte("\n")), solvers.Options{})
		}
		return kind, err
	}
}

// entries ends with an error if none of them is a test.
func (t *tests) entries(ctx context.Context) iter.Seq2[archive.Entry, error] {
	return func(yield func(archive.Entry, error) bool) {
		var seen seenFiles
		for entry, err := range t.source.All(ctx) {
			if err != nil {
				yield(entry, exit{exitUsage, oneLine{err}})
				return
			}
			if seen.add(entry); !yield(entry, nil) {
				return
			}
		}
		if err := seen.noPuzzle(t.paths); err != nil {
			yield(archive.Entry{}, exit{exitUsage, err})
		}
	}
}

func (t *tests) jobs(ctx context.Context) jobs.Jobs {
	return func(yield func(jobs.Job, error) bool) {
		for entry, err := range t.entries(ctx) {
			if err != nil {
				yield(jobs.Job{}, err)
				return
			}
			job, ok := t.job(entry)
			if !ok {
				t.skipped.Add(1)
				continue
			}
			if t.onJob != nil {
				t.onJob(entry)
			}
			if !yield(job, nil) {
				return
			}
		}
	}
}

// job reports false for a file that is merely skipped.
func (t *tests) job(entry archive.Entry) (jobs.Job, bool) {
	job := jobs.Job{Name: entry.Name}
	switch {
	case entry.Role == archive.Ignored, entry.Role == archive.Skipped && !t.options.Strict:
		return job, false
	case entry.Role == archive.Skipped:
		job.Status, job.Reason = solvers.Invalid, "--strict refuses a stray file: "+entry.Problem.Error()
	case entry.Problem != nil:
		job.Status, job.Reason = solvers.Invalid, entry.Problem.Error()
	case t.task == solvers.Check && entry.AnswerName == "":
		job.Status, job.Reason = solvers.Wrong, "the answer file is missing: "+t.whereAnswerWasSought(entry)
		// A broken test is the likely reason that it has no answer.
		if _, _, err := all.Kinds().Parse(entry.Input, t.options); err != nil {
			job.Status, job.Reason = solvers.Invalid, err.Error()
		}
	default:
		job.Input, job.Answer = entry.Input, entry.Answer
	}
	return job, true
}

func (t *tests) whereAnswerWasSought(entry archive.Entry) string {
	name := archive.AnswerName(entry.Name, t.reading.Suffix)
	if dir := t.reading.AnswerDir; dir != "" {
		name = path.Join(filepath.ToSlash(dir), name)
	} else if entry.File == "" && !strings.Contains(entry.Name, "/") {
		return "a stream has none beside it; give --answers a folder that holds " + name
	}
	return fmt.Sprintf("looked for %s, and for that path with another word for answer, such as .ans", name)
}

// seenFiles counts the entries, to explain why no puzzle was found.
type seenFiles struct {
	tests, others int
	first         []string // of the others, each with its reason
}

func (s *seenFiles) add(entry archive.Entry) {
	const shown = 5
	if entry.Role == archive.Test {
		s.tests++
	} else if s.others++; len(s.first) < shown {
		s.first = append(s.first, report.Text(fmt.Sprintf("%s: %v", entry.Name, entry.Problem)))
	}
}

func (s *seenFiles) noPuzzle(paths []string) error {
	where := report.Text(strings.Join(paths, ", "))
	switch {
	case s.tests > 0:
		return nil
	case s.others == 0:
		return fmt.Errorf("no puzzle found in %s: there are no files", where)
	default:
		return fmt.Errorf("no puzzle found in %s: skipped %s (--list shows all)\n%s", where, solvers.Counted(s.others, "file"), strings.Join(s.first, "\n"))
	}
}
