package solvers

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const noBreakSpace = "\u00a0"

// Decode turns a file into UTF-8 text with no byte order mark, in which a
// no-break space is a space. Bytes that are not text stay, for a reader to
// refuse by their place.
func Decode(file []byte) ([]byte, error) {
	return newDecoder(len(file)).decode(context.Background(), file)
}

// smallFile is the most that a pooled decoder takes. It covers a contest's files.
const smallFile = 8 << 10

var smallDecoders = sync.Pool{New: func() any { return newDecoder(smallFile) }}

// decodeShared is [Decode], but may return file itself. So a small file that
// decoding does not change costs no allocation.
func decodeShared(ctx context.Context, file []byte) ([]byte, error) {
	if len(file) > smallFile {
		return newDecoder(len(file)).decode(ctx, file)
	}
	d := smallDecoders.Get().(*decoder)
	defer smallDecoders.Put(d)
	text, err := d.decode(ctx, file)
	if bytes.Equal(text, file) {
		return slices.Clip(file), err
	}
	return bytes.Clone(text), err
}

// A decoder decodes one file at a time, into its buffer.
type decoder struct {
	transformer transform.Transformer
	buffer      []byte
}

func newDecoder(size int) *decoder {
	return &decoder{unicode.BOMOverride(transform.Nop), NewBuffer(size + 1)}
}

// decode returns an [*UnfinishedError] if ctx ends during a large file.
func (d *decoder) decode(ctx context.Context, file []byte) ([]byte, error) {
	transformer := d.transformer
	if len(file) > pollBytes {
		transformer = interruptible{transformer, ctx}
	}
	text, _, err := transform.Append(transformer, d.buffer[:0], file)
	if _, stopped := errors.AsType[*UnfinishedError](err); stopped {
		return nil, err
	} else if err != nil {
		line, offset := Locate(text, len(text))
		return nil, line.Errorf(offset, "cannot decode the file: %v", err)
	}
	return replaceNoBreakSpaces(text), nil
}

// An interruptible transformer checks its context after every pollBytes of output.
type interruptible struct {
	transform.Transformer
	ctx context.Context
}

func (t interruptible) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	if t.ctx.Err() != nil {
		return 0, 0, &UnfinishedError{Progress: "the file was still being decoded"}
	}
	return t.Transformer.Transform(dst[:min(len(dst), pollBytes)], src, atEOF)
}

// replaceNoBreakSpaces works in place, because a worker's budget has room for
// only one decoded copy of a file.
func replaceNoBreakSpaces(text []byte) []byte {
	end := bytes.Index(text, []byte(noBreakSpace))
	if end < 0 {
		return text
	}
	for i := end; i < len(text); i, end = i+1, end+1 {
		char := text[i]
		if char == noBreakSpace[0] && i+1 < len(text) && text[i+1] == noBreakSpace[1] {
			char, i = ' ', i+1
		}
		text[end] = char
	}
	return text[:end]
}
