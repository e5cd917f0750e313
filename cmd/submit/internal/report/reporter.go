// Package report holds every output of submit behind one interface: answers on
// standard output or in files, progress and problems on the console, and the
// JUnit and HTML reports.
//
// The text of its errors is safe for a terminal, and may have several lines.
package report

import (
	"bufio"
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"puzzleq/jobs"
)

// A Reporter turns a run's results into one output. Its methods are called
// one at a time.
type Reporter interface {
	// Add takes each result once, in input order. It may keep the result's
	// Output, but not the pointer. A run that ends early may leave gaps. After an
	// error only Close may follow.
	Add(*jobs.Result) error

	// Close completes the output. It is called once, however the run ended.
	Close(End) error
}

// An End says how a run ended.
type End struct {
	Skipped int    // files that were not taken as puzzles
	Cached  int    // results that came from the cache
	Note    string // ends the summary, as in "private broker"
	Err     error  // why the run ended early, with results missing; else nil
}

// All returns a reporter that passes every call to all the reporters in turn,
// even if some fail. Put the [Console] last, so that its summary ends the run.
func All(reporters ...Reporter) Reporter { return all(reporters) }

type all []Reporter

func (a all) Add(result *jobs.Result) (failed error) {
	for _, reporter := range a {
		if err := reporter.Add(result); err != nil {
			failed = errors.Join(failed, err)
		}
	}
	return failed
}

func (a all) Close(end End) (failed error) {
	for _, reporter := range a {
		failed = errors.Join(failed, reporter.Close(end))
	}
	return failed
}

var errNotReport = errors.New("it exists and is not a report; name another file, or remove it")

// create empties a report's file, and makes its folder. It replaces only XML or
// HTML, so that a mistake such as "--html *.in" overwrites no test.
func create(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !isMarkup(path) {
		return nil, cannotWrite(path, errNotReport)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, cannotWrite(path, err)
	}
	file, err := os.Create(path)
	return file, cannotWrite(path, err)
}

func isMarkup(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	first, _ := bufio.NewReader(file).ReadByte()
	return first == '<'
}

// finish writes the whole of a report and closes its file. If that fails it
// empties the file, so that no part of a report is left.
func finish(file *os.File, write func(*bufio.Writer) error) error {
	w := bufio.NewWriterSize(file, streamBuffer)
	err := cmp.Or(write(w), w.Flush())
	if err != nil {
		_ = file.Truncate(0)
	}
	return cannotWrite(file.Name(), cmp.Or(err, file.Close()))
}
