package report

import (
	"bytes"
	"encoding/json/jsontext"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"puzzleq/jobs"
)

// JSON writes a line for each result, always with the same six fields: name,
// kind, status, output, error and solve_us.
func JSON(w io.Writer) Reporter {
	return &jsonLines{stream{name: "the JSON output", w: w}}
}

type jsonLines struct{ stream }

func (j *jsonLines) Add(result *jobs.Result) error {
	return j.record(func() {
		j.field(`{"name":`, result.Name)
		j.field(`,"kind":`, string(result.Kind))
		j.field(`,"status":`, string(result.Status))
		j.longField(`,"output":`, result.Output)
		j.field(`,"error":`, result.Reason)
		j.text(`,"solve_us":`)
		j.buf = strconv.AppendInt(j.buf, result.Elapsed.Microseconds(), 10)
		j.text("}\n")
	})
}

func (j *jsonLines) Close(End) error { return j.close() }

func (j *jsonLines) field(key, value string) {
	start := len(j.buf)
	j.buf = appendQuoted(append(j.buf, key...), value)
	if strings.Contains(value, logCommand) { // see Text
		j.buf = append(j.buf[:start], bytes.ReplaceAll(j.buf[start:], []byte(logCommand), []byte(`##\u005b`))...)
	}
}

// longField quotes a large value piece by piece, so that it is never copied whole.
func (j *jsonLines) longField(key string, value []byte) {
	if len(value) <= streamBuffer {
		j.buf = appendQuoted(append(j.buf, key...), value)
		return
	}
	j.text(key, `"`)
	for len(value) > 0 {
		start, end := len(j.buf), pieceLength(value)
		j.buf = appendQuoted(j.buf, value[:end])
		j.buf = slices.Delete(j.buf[:len(j.buf)-1], start, start+1) // the piece's own quotes
		if value = value[end:]; len(value) > 0 {
			j.flushIfFull()
		}
	}
	j.text(`"`)
}

// pieceLength cuts text after about a buffer's worth, between two characters.
func pieceLength(text []byte) int {
	end := min(len(text), streamBuffer)
	for end < min(len(text), streamBuffer+utf8.UTFMax) && !utf8.RuneStart(text[end]) {
		end++
	}
	return end
}

func appendQuoted[T string | []byte](buf []byte, value T) []byte {
	// The error only says that bytes which were not UTF-8 became U+FFFD.
	buf, _ = jsontext.AppendQuote(buf, value)
	return buf
}
