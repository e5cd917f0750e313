package solvers

import (
	"bytes"
	"context"
	"fmt"
	"strings"
)

// Kinds is a list of kinds, in the order in which they are tried on a text.
type Kinds []Kind

// Names lists the kinds' names.
func (ks Kinds) Names() []Name {
	names := make([]Name, len(ks))
	for i, kind := range ks {
		names[i] = kind.Name()
	}
	return names
}

// String lists the names for a message: "peg, lights or battleship".
func (ks Kinds) String() string {
	var list strings.Builder
	for i, kind := range ks {
		if i > 0 && i == len(ks)-1 {
			list.WriteString(" or ")
		} else if i > 0 {
			list.WriteString(", ")
		}
		list.WriteString(string(kind.Name()))
	}
	return list.String()
}

// Find returns the kind with a name.
func (ks Kinds) Find(name Name) (Kind, error) {
	for _, kind := range ks {
		if kind.Name() == name {
			return kind, nil
		}
	}
	return nil, fmt.Errorf("unknown kind %.40q: choose %s", name, ks)
}

// Parse decodes a file, tells its kind and reads its puzzle. The name is set
// whenever the kind could be told, even with an error.
func (ks Kinds) Parse(file []byte, opts Options) (Name, Puzzle, error) {
	text, err := Decode(file)
	if err != nil {
		return "", nil, err
	}
	return ks.parse(context.Background(), file, text, opts)
}

// parse reads text, which is file decoded.
func (ks Kinds) parse(ctx context.Context, file, text []byte, opts Options) (Name, Puzzle, error) {
	var kind Kind
	var err error
	if opts.Kind == "" {
		kind, err = ks.detect(text)
	} else {
		kind, err = ks.Find(opts.Kind)
	}
	if err != nil {
		return "", nil, err
	}
	if opts.Strict && !bytes.Equal(text, file) {
		return kind.Name(), nil, notPlainText(file, text)
	}
	var puzzle Puzzle
	if parser, ok := kind.(ContextParser); ok {
		puzzle, err = parser.ParseContext(ctx, text, opts)
	} else {
		puzzle, err = kind.Parse(text, opts)
	}
	return kind.Name(), puzzle, err
}

func (ks Kinds) detect(text []byte) (Kind, error) {
	if len(text) == 0 {
		return nil, &InputError{Line: 1, Column: 1, Cause: "the file is empty"}
	}
	// The kind that accepted the longest prefix is the likeliest to have been meant.
	furthest := 0
	for _, kind := range ks {
		misfit, ok := kind.Detect(text)
		if ok {
			return kind, nil
		}
		furthest = max(furthest, misfit)
	}
	line, offset := Locate(text, furthest)
	return nil, fmt.Errorf("%w; --kind may tell more", line.Unexpected(offset, fmt.Sprintf("a %s puzzle", ks)))
}

// notPlainText points at the first thing that decoding had to change.
func notPlainText(file, text []byte) error {
	same := 0
	for same < min(len(file), len(text)) && file[same] == text[same] {
		same++
	}
	line, offset := Locate(text, same)
	if bytes.HasPrefix(file[same:], []byte(noBreakSpace)) {
		return line.Errorf(offset, "--strict refuses a no-break space")
	}
	return line.Errorf(offset, "--strict refuses a byte order mark; save the file as plain ASCII")
}
