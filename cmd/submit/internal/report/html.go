package report

import (
	"bufio"
	_ "embed"
	"html/template"
	"os"
	"slices"
	"strings"
	"time"

	"puzzleq/cmd/submit/internal/style"
	"puzzleq/jobs"
	"puzzleq/solvers"
)

// What a page lists, however large the run.
const (
	maxProblems = 500
	maxSlowest  = 10
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

// A Page is the [Reporter] that [HTML] returns.
type Page struct {
	file    *os.File
	started time.Time

	inputs  inputs
	gallery gallery

	tally    tally
	times    histogram
	problems []entry // the first few
	slowest  []entry // the slowest first
}

// An entry is a result without its answer.
type entry struct {
	Index              int
	Name, Kind, Reason string
	Status             solvers.Status
	Elapsed            time.Duration
}

// newEntry copies its text, which would otherwise keep a whole pack in memory.
func newEntry(result *jobs.Result) entry {
	own := func(s string) string { return strings.Clone(Text(clip(s))) }
	return entry{
		Index: result.Index, Status: result.Status, Elapsed: result.Elapsed,
		Name: own(result.Name), Kind: own(string(result.Kind)), Reason: own(result.Reason),
	}
}

// HTML writes one self-contained page to the file at path, which it empties at
// once. It draws boards by reading the inputs given to [Page.Keep] with kinds
// and opts.
func HTML(path string, kinds solvers.Kinds, opts solvers.Options) (*Page, error) {
	file, err := create(path)
	if err != nil {
		return nil, err
	}
	gallery := gallery{kinds: kinds, opts: opts, goodOfKind: map[solvers.Name]int{}}
	return &Page{file: file, started: time.Now(), gallery: gallery}, nil
}

// Keep offers the input of a job, in input order and before its result, in
// case its board is to be drawn. It is safe from any goroutine.
func (p *Page) Keep(index int, input []byte) { p.inputs.put(index, input) }

// Add implements [Reporter].
func (p *Page) Add(result *jobs.Result) error {
	p.tally.add(result)
	p.times.add(result)
	p.rank(result)
	listed := p.tally.shouldList(result.Status)
	if listed && len(p.problems) < maxProblems {
		p.problems = append(p.problems, newEntry(result))
	}
	if input, ok := p.inputs.take(result.Index); ok && (listed || result.Status.OK()) {
		p.gallery.offer(result, input)
	}
	return nil
}

func (p *Page) rank(result *jobs.Result) {
	at := len(p.slowest)
	for at > 0 && p.slowest[at-1].Elapsed < result.Elapsed {
		at--
	}
	if at < maxSlowest && result.Elapsed > 0 {
		p.slowest = slices.Insert(p.slowest[:min(len(p.slowest), maxSlowest-1)], at, newEntry(result))
	}
}

// pageView is what the template shows.
type pageView struct {
	Style   template.CSS
	Started time.Time
	Elapsed time.Duration
	End     End

	Tally             *tally
	Plot              plot
	Problems, Slowest []entry
	Unlisted          int // problems
	Pictures          []picture
}

// Close implements [Reporter].
func (p *Page) Close(end End) error {
	view := pageView{
		Style: template.CSS(style.Base + pageStyle), Started: p.started, Elapsed: time.Since(p.started), End: end,
		Tally: &p.tally, Plot: p.times.plot(), Problems: p.problems, Slowest: p.slowest,
		Unlisted: p.tally.Problems() - len(p.problems), Pictures: p.gallery.draw(),
	}
	helpers := template.FuncMap{"number": number, "counted": solvers.Counted, "brief": brief, "rate": rate, "text": Text}
	page := template.Must(template.New("page").Funcs(helpers).Parse(pageTemplate))
	return finish(p.file, func(w *bufio.Writer) error { return page.Execute(w, view) })
}
