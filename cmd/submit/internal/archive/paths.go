package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A form is what a path given by the user holds.
type form uint8

const (
	fileForm   form = iota
	streamForm      // standard input, or a pipe such as <(command)
	folderForm
	archiveForm
)

const stdinPath = "-"

// A root is a path given by the user.
type root struct {
	path   string
	form   form
	format format   // of an archive
	parts  []string // of the absolute path
	// name is a single file's name. It starts the names in a folder or archive,
	// if there are several of those.
	name string
}

func (s *Source) findRoots(paths []string) (err error) {
	s.roots = make([]root, len(paths))
	for i, path := range paths {
		if s.roots[i], err = s.findRoot(path); err != nil {
			return atPath(path, err)
		}
	}
	return nameRoots(s.roots)
}

func (s *Source) findRoot(path string) (root, error) {
	r := root{path: path, form: streamForm, parts: []string{"stdin"}}
	if path == stdinPath {
		return r, nil
	}
	info, statErr := os.Stat(path)
	full, absErr := filepath.Abs(path) // "." has a base name too
	if err := cmp.Or(statErr, absErr); err != nil {
		return r, err
	}
	r.parts = strings.Split(cleanName(filepath.ToSlash(full[len(filepath.VolumeName(full))+1:])), "/")
	if info.IsDir() {
		r.form = folderForm
	} else if info.Mode().IsRegular() {
		byContent := (&walk{Source: s, ctx: context.Background()}).formatIn(&file{content: diskFile(path)}, origin{})
		if r.form, r.format = fileForm, cmp.Or(byContent, formatByName(path)); r.format != plain {
			r.form = archiveForm
		}
	}
	return r, r.format.checkReadable()
}

// nameRoots names each root by as few of the last parts of its path as tell
// all the roots apart.
func nameRoots(roots []root) error {
next:
	for parts := 1; ; parts++ {
		named := make(map[string]*root, len(roots))
		for i := range roots {
			r := &roots[i]
			r.name = strings.Join(r.parts[max(len(r.parts)-parts, 0):], "/")
			if other := named[r.name]; other != nil && slices.Equal(other.parts, r.parts) {
				return fmt.Errorf("%s and %s would both be named %q: give each path once", other.path, r.path, r.name)
			} else if other != nil {
				continue next
			}
			named[r.name] = r
		}
		return nil
	}
}

// atPath puts a path before an error, unless the system has named one.
func atPath(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		path, err = failed.Path, failed.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
