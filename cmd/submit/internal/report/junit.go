package report

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"os"
	"strconv"
	"time"

	"puzzleq/jobs"
	"puzzleq/solvers"
)

// GitLab ignores a report over 30 MB. Past these sizes, the remaining passes
// and the remaining problems are each summed up in one test case.
const (
	junitPassLimit    = 20_000_000
	junitProblemLimit = 29_000_000
)

// wholeRun is the kind of a case that is about the run, not one puzzle.
const wholeRun solvers.Name = "run"

// JUnit writes a test case for each puzzle to the file at path. The file is
// emptied at once, so that a killed run leaves no older report to be believed.
func JUnit(path string, sources *Sources) (Reporter, error) {
	file, err := create(path)
	if err != nil {
		return nil, err
	}
	return &junit{file: file, sources: sources, started: time.Now()}, nil
}

// junit keeps its cases in memory, since their totals must be written first.
type junit struct {
	file    *os.File
	sources *Sources
	started time.Time

	cases                   bytes.Buffer
	tests, failures, errors int
	solving                 time.Duration

	morePasses, moreProblems tally // past the limits
}

func (j *junit) Add(result *jobs.Result) error {
	file, _ := j.sources.fileOf(result)
	switch ok := result.Status.OK(); {
	case ok && j.cases.Len() >= junitPassLimit:
		j.morePasses.add(result)
	case j.cases.Len() >= junitProblemLimit:
		j.moreProblems.add(result)
	default:
		j.addCase(result.Name, file, result.Outcome)
	}
	return nil
}

func (j *junit) Close(end End) error {
	if more := j.morePasses; more.Puzzles > 0 {
		j.addCase(number(more.Puzzles)+" more that passed", "",
			solvers.Outcome{Kind: wholeRun, Status: solvers.Solved, Elapsed: more.Solving})
	}
	if more := j.moreProblems; more.Puzzles > 0 {
		j.addCase(number(more.Puzzles)+" more that did not pass", "",
			solvers.Outcome{Kind: wholeRun, Status: solvers.Failed, Reason: more.ByStatus(), Elapsed: more.Solving})
	}
	if end.Err != nil {
		j.addCase("the run ended early", "",
			solvers.Outcome{Kind: wholeRun, Status: solvers.Failed, Reason: end.Err.Error()})
	}
	return finish(j.file, func(w *bufio.Writer) error {
		totals := fmt.Sprintf(`name="puzzleq" tests="%d" failures="%d" errors="%d" time="%s"`,
			j.tests, j.failures, j.errors, appendSeconds(nil, j.solving))
		fmt.Fprintf(w, "%s<testsuites %s>\n<testsuite %[2]s skipped=\"0\" timestamp=\"%s\">\n",
			xml.Header, totals, j.started.UTC().Format("2006-01-02T15:04:05"))
		fmt.Fprintf(w, "<properties><property name=\"skipped_files\" value=\"%d\"/></properties>\n", end.Skipped)
		if _, err := j.cases.WriteTo(w); err != nil {
			return err
		}
		_, err := w.WriteString("</testsuite>\n</testsuites>\n")
		return err
	})
}

func (j *junit) addCase(name, file string, outcome solvers.Outcome) {
	j.tests++
	j.solving += outcome.Elapsed
	e := &j.cases
	j.escaped(`<testcase name="`, name)
	j.escaped(`" classname="puzzleq.`, string(cmp.Or(outcome.Kind, "unknown")))
	if file != "" {
		j.escaped(`" file="`, file)
	}
	e.WriteString(`" time="`)
	e.Write(appendSeconds(e.AvailableBuffer(), outcome.Elapsed))
	if outcome.Status.OK() {
		e.WriteString("\"/>\n")
	} else {
		tag, message := j.countProblem(outcome.Status), verdict(outcome)
		j.escaped(`"><`+tag+` type="`, string(outcome.Status))
		j.escaped(`" message="`, message)
		j.escaped(`">`, message)
		e.WriteString("</" + tag + "></testcase>\n")
	}
}

// countProblem returns the element for a status: a failure if the puzzle was
// judged, an error if it was not.
func (j *junit) countProblem(status solvers.Status) (tag string) {
	if status == solvers.Failed || status == solvers.Cancelled {
		j.errors++
		return "error"
	}
	j.failures++
	return "failure"
}

// escaped adds markup and then a user's text to the cases.
func (j *junit) escaped(markup, text string) {
	j.cases.WriteString(markup)
	_ = xml.EscapeText(&j.cases, []byte(Text(clip(text))))
}

func appendSeconds(buf []byte, d time.Duration) []byte {
	return strconv.AppendFloat(buf, float64(d.Microseconds())/1e6, 'f', -1, 64)
}
