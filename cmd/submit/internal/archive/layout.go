package archive

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/maphash"
	"path"
	"slices"
	"strings"
)

// There is one rule for all layouts: an answer's path is its input's, with a
// word for input changed to a word for answer, in the ending, the name or a
// folder. An input with no such word gains an answer's ending.

// A side is what a word or a name says that a file is.
type side uint8

const (
	unknownSide side = iota
	inputSide
	answerSide
)

// A term is a word for input or for answer.
type term struct {
	text   string
	side   side
	answer string // what an input's word becomes in [AnswerName]
	scope  scope
}

// A scope says where a term is enough to tell a file's side. Elsewhere it only
// links two names that differ in it.
type scope uint8

const (
	nowhere    scope = iota // it has other common meanings
	asEnding                // 1.ok
	standalone              // 1.in, in1, a_in.txt and in/, but not sign-in/ or work-in-progress.txt
	anywhere
)

// terms has the answers' words in order of preference as endings.
var terms = []term{
	{"in", inputSide, "out", standalone}, {"inp", inputSide, "out", standalone},
	{"input", inputSide, "output", anywhere}, {"inputs", inputSide, "outputs", anywhere},
	{"dat", inputSide, "sol", asEnding}, {"i", inputSide, "o", nowhere},

	{"ans", answerSide, "", standalone}, {"out", answerSide, "", standalone},
	{"ok", answerSide, "", asEnding}, {"a", answerSide, "", asEnding},
	{"sol", answerSide, "", asEnding}, {"diff", answerSide, "", asEnding},
	{"answer", answerSide, "", anywhere}, {"answers", answerSide, "", anywhere},
	{"expected", answerSide, "", standalone}, {"exp", answerSide, "", nowhere},
	{"output", answerSide, "", anywhere}, {"outputs", answerSide, "", anywhere},
	{"res", answerSide, "", nowhere}, {"result", answerSide, "", nowhere}, {"results", answerSide, "", nowhere},
	{"solution", answerSide, "", nowhere}, {"solutions", answerSide, "", nowhere},
	{"correct", answerSide, "", nowhere}, {"o", answerSide, "", nowhere},
}

// termIndex returns a word's place in terms, or -1.
func termIndex(text string) int {
	if text == "" || !isLetter(text[0]) {
		return -1
	}
	return slices.IndexFunc(terms, func(t term) bool { return len(text) == len(t.text) && strings.EqualFold(text, t.text) })
}

// A word is a term as it stands in a name.
type word struct {
	*term
	start, end int
	decisive   bool // it tells the file's side
}

// A parsedName is a name with its parts found.
type parsedName struct {
	name     string // without an ending such as .gz
	base     int    // where the file's own name starts
	stemEnd  int    // where the endings start that are terms or .txt
	decider  word   // the last decisive one, or one with no term
	numbered bool   // only digits, as Polygon names an input
}

// parseName appends the name's words to words, which saves an allocation.
func parseName(name string, words []word) (parsedName, []word) {
	name = withoutCompression(name)
	p := parsedName{name: name, base: strings.LastIndexByte(name, '/') + 1, stemEnd: len(name)}
	for {
		dot := strings.LastIndexByte(name[:p.stemEnd], '.')
		if ending := name[dot+1 : p.stemEnd]; dot <= p.base || termIndex(ending) < 0 && !strings.EqualFold(ending, "txt") {
			break
		}
		p.stemEnd = dot
	}
	p.numbered = p.base < len(name) && len(trimNumber(name)) == p.base
	for end := 0; end < len(name); {
		start := end
		end = wordEnd(name, start)
		// A single letter usually names a task or a test.
		if i := termIndex(name[start:end]); i >= 0 && (end-start > 1 || start > p.stemEnd || start == p.base && terms[i].text != "a") {
			w := word{term: &terms[i], start: start, end: end}
			if w.decisive = p.decides(w); w.decisive {
				p.decider = w
			}
			words = append(words, w)
		}
	}
	return p, words
}

// wordEnd finds the end of the word at start. Words are runs of letters, split
// as in testIn, sampleinput and inputa, and the runs between them.
func wordEnd(name string, start int) int {
	end, letters := start+1, isLetter(name[start])
	for end < len(name) && isLetter(name[end]) == letters && (isUpper(name[end-1]) || !isUpper(name[end])) {
		end++
	}
	run := name[start:end]
	if !letters || len(run) < len("input") {
		return end
	}
	for _, long := range [...]string{"inputs", "input", "outputs", "output"} {
		switch rest := len(run) - len(long); {
		case rest < 0:
		case strings.EqualFold(run[:len(long)], long):
			return start + len(long)
		case strings.EqualFold(run[rest:], long):
			return start + rest
		}
	}
	return end
}

func (p *parsedName) decides(w word) bool {
	switch {
	case w.start > p.stemEnd:
		return w.scope >= asEnding
	case len(w.text) == 1: // I.1 and O.1
		return len(p.name) > w.end+1 && p.name[w.end] == '.' && isDigit(p.name[w.end+1])
	case w.scope < standalone:
		return false
	}
	before := p.name[strings.LastIndexByte(p.name[:w.start], '/')+1 : w.start]
	after, _, isFolder := strings.Cut(p.name[w.end:p.stemEnd], "/")
	if isFolder {
		return !hasLetter(after) && (w.scope == anywhere || !hasLetter(before))
	}
	return w.scope == anywhere || !hasLetter(before) || !hasLetter(after) || strings.HasSuffix(before, ".")
}

// A label is what a name tells about a file.
type label struct {
	side         side
	byEnding     bool // the side is told by the last ending, as in 1.in
	hasInputWord bool
	isPacked     bool // the ending is an archive's or a compression's
	// answerWords is more in an answer's name than in its input's, which may
	// have some too: lights-out/1.in.
	answerWords uint8
}

// isAnswer reports a name that is never taken for an input.
func (l label) isAnswer() bool { return l.side == answerSide && l.byEnding }

// isInput reports a name that is never taken for an answer.
func (l label) isInput() bool { return l.side == inputSide && l.answerWords == 0 }

// A key is a hash of what the names of an input and its answers have in common.
type key uint64

var keySeed = maphash.MakeSeed()

// labelOf labels a name. The suffix is one more ending of answers.
func labelOf(name, suffix string) (label, key) {
	p, words := parseName(name, make([]word, 0, 4))
	var l label
	if w := p.decider; w.term != nil {
		l.side, l.byEnding = w.side, w.start > p.stemEnd && w.end == len(p.name)
	} else if p.numbered {
		l.side = inputSide
	}
	l.isPacked = p.name != name || !l.byEnding && formatByName(name) != plain
	// A suffix that inputs have too does not make answers of them.
	isInput := l.side == inputSide && (l.byEnding || strings.EqualFold(suffix, ".txt"))
	if stem, ok := cutSuffixFold(p.name, suffix); ok && suffix != "" && len(stem) > p.base && !isInput {
		rest, k := labelOf(stem, "")
		return label{side: answerSide, byEnding: true, isPacked: p.name != name, answerWords: rest.answerWords + 1}, k
	}

	// The key's text is the stem in lower case, with a NUL for each run of words.
	text, from := make([]byte, 0, 128), 0
	for _, w := range words {
		l.answerWords += uint8(oneIf(w.side == answerSide))
		l.hasInputWord = l.hasInputWord || w.side == inputSide
		if w.start < p.stemEnd {
			if between := p.name[from:w.start]; from == 0 || strings.Trim(between, "_-. ") != "" {
				text = append(append(text, between...), 0)
			}
			from = w.end
		}
	}
	text = append(text, p.name[from:p.stemEnd]...)
	if strings.ToLower(p.name) != p.name {
		text = bytes.ToLower(text)
	}
	return l, key(maphash.Bytes(keySeed, text))
}

// AnswerName names the answer to the input with a name: a/1.in gives a/1.out,
// and input/input0.txt gives output/output0.txt. A name with no word for input
// gains ".out", or ".a" if it is a number. A suffix, if not empty, replaces the
// answer's ending. The result is never the name itself.
func AnswerName(name, suffix string) string {
	p, words := parseName(name, make([]word, 0, 4))
	answer, from := make([]byte, 0, 128), 0
	for _, w := range words {
		isParent := w.end == p.base-1 && (w.start == 0 || p.name[w.start-1] == '/')
		if w.side == inputSide && w.decisive && (w == p.decider || isParent) {
			answer = append(append(answer, p.name[from:w.start]...), inCaseOf(p.name[w.start:w.end], w.answer)...)
			from = w.end
		}
	}
	stem, ending := string(append(answer, p.name[from:]...)), ".out"
	switch {
	case p.numbered:
		ending = ".a"
	case p.decider.term == nil || p.decider.side != inputSide:
	case p.stemEnd < len(p.name):
		ending = path.Ext(stem)
		stem = strings.TrimSuffix(stem, ending)
	default:
		ending = ""
	}
	if answer := stem + cmp.Or(suffix, ending); !strings.EqualFold(answer, p.name) {
		return answer
	}
	return p.name + suffix
}

func checkSuffix(suffix string) error {
	if strings.ContainsAny(suffix, "/\\\x00") {
		return fmt.Errorf("the suffix %q is not the end of a file's name, such as .ans", suffix)
	}
	return nil
}
