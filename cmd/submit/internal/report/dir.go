package report

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
)

const (
	maxWriters  = 4        // goroutines
	queueLength = 512      // files that wait for a writer
	queuedSize  = 32 << 10 // a larger file is not queued, which bounds the queue's bytes
	staleSuffix = ".stale"
)

var (
	errNotLocal = errors.New("the name does not lie inside the folder")
	errTaken    = errors.New("an earlier puzzle has the same answer file; solve them in separate runs")
)

// A Dir writes files below one folder, and never outside it. A file appears
// whole or not at all, and each name is written at most once.
//
// A file that cannot be written does not stop the others: Close reports it.
// Only a full disk makes Write fail. A Dir is not safe for concurrent use.
type Dir struct {
	root  *os.Root
	force bool

	names    nameSet
	writes   int // so far
	queue    chan change
	writers  sync.WaitGroup
	failures failures
}

// A change is one file to write, or to mark as stale.
type change struct {
	order   int    // in which failures are listed
	name    string // local and clean, once it is submitted
	content []byte
	stale   bool
}

// OpenDir makes the folder if need be, and fails if it cannot be written to.
// Only with force is a file that has other content replaced.
func OpenDir(dir string, force bool) (*Dir, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, cannotWrite(dir, err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, cannotWrite(dir, err)
	}
	ignoreCase, err := ignoresCase(root)
	if err != nil {
		root.Close()
		return nil, cannotWrite(dir, err)
	}
	d := &Dir{
		root:  root,
		force: force,
		names: newNameSet(ignoreCase),
		queue: make(chan change, queueLength),
	}
	for range min(runtime.GOMAXPROCS(0), maxWriters) {
		d.writers.Go(func() {
			w := writer{Dir: d}
			defer w.closeFolder()
			for c := range d.queue {
				w.apply(c)
			}
		})
	}
	return d, nil
}

// Write has content written to name, a path below the folder with slashes.
// That may happen as late as Close, and content must not change until then.
func (d *Dir) Write(name string, content []byte) error {
	d.writes++
	return d.submit(change{order: d.writes, name: name, content: content}, d.reserve(name))
}

// reserve claims a name for one change, or says why it cannot be had.
func (d *Dir) reserve(name string) error {
	switch clean := filepath.Clean(name); {
	case !filepath.IsLocal(name) || clean == ".":
		return errNotLocal
	case !d.names.claim(clean):
		return errTaken
	}
	return nil
}

// submit makes or queues a change, given what reserve said of its name.
func (d *Dir) submit(c change, refusal error) error {
	name := c.name
	c.name = filepath.Clean(name)
	if refusal == nil && c.stale && d.force {
		refusal = d.reserve(c.name + staleSuffix)
	}
	switch {
	case errors.Is(refusal, errTaken):
		d.fail(c, refusal)
	case c.stale && (refusal != nil || !d.force): // there is nothing to do
	case refusal != nil:
		d.failures.add(c.order, cannotWrite(name, refusal))
	case len(c.content) > queuedSize:
		w := writer{Dir: d}
		w.apply(c)
		w.closeFolder()
	default:
		d.queue <- c
	}
	return d.failures.takeFatal()
}

// Close waits for every file, and reports those that were not written.
func (d *Dir) Close() error {
	close(d.queue)
	d.writers.Wait()
	return errors.Join(d.failures.report(), d.failures.takeFatal(), d.root.Close())
}

func (d *Dir) fail(c change, cause error) {
	d.failures.add(c.order, cannotWrite(filepath.Join(d.root.Name(), c.name), cause))
}
