package report

import (
	"cmp"
	"os"
	"path/filepath"
	"sync"

	"puzzleq/jobs"
	"puzzleq/solvers"
)

// A Source is the file on disk that a test or an answer was read from.
type Source struct {
	Path    string // empty if there is none
	Archive bool   // the file only contains it
}

// Sources tells reporters which file a result is about. It is safe for
// concurrent use, and a nil one knows no file.
type Sources struct {
	base, workDir string

	mu      sync.Mutex
	first   int           // the index of pending[0]
	pending []testSources // in input order
}

type testSources struct{ input, answer Source }

// NewSources gives a path relative to the folder base, if it lies below that.
// An empty base stands for the working folder.
func NewSources(base string) *Sources {
	workDir, _ := os.Getwd() // without it, paths stay as they were given
	return &Sources{base: cmp.Or(base, workDir), workDir: workDir}
}

// Add takes each puzzle's files in input order, before its result.
func (s *Sources) Add(input, answer Source) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = append(s.pending, testSources{input, answer})
}

// take returns a puzzle's files, and forgets those of earlier puzzles.
func (s *Sources) take(index int) testSources {
	if s == nil {
		return testSources{}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if index-s.first >= len(s.pending) {
		return testSources{}
	}
	s.pending, s.first = s.pending[index-s.first:], index
	return s.pending[0]
}

// fileOf returns the path, with slashes, of the file to open for a result: a
// wrong answer's, or else the test's. It is empty if there is none. If exact,
// a line number in the result's reason counts that file's lines.
func (s *Sources) fileOf(result *jobs.Result) (path string, exact bool) {
	files := s.take(result.Index)
	source, exact := files.input, result.Status != solvers.Wrong
	if result.Status == solvers.Wrong && files.answer.Path != "" {
		source, exact = files.answer, true
	}
	if source.Path == "" {
		return "", false
	}
	return filepath.ToSlash(s.relative(source.Path)), exact && !source.Archive
}

func (s *Sources) relative(path string) string {
	absolute := path
	if !filepath.IsAbs(path) {
		if s.base == s.workDir {
			return filepath.Clean(path)
		}
		absolute = filepath.Join(s.workDir, path)
	}
	if below, err := filepath.Rel(s.base, absolute); err == nil && filepath.IsLocal(below) {
		return below
	}
	return path
}
