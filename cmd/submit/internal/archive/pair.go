package archive

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// family lists the files that may be paired, likeliest inputs first.
func (ix *index) family(last fileID, files []*file) []*file {
	for id := last; id != 0; id = ix.records[id].partner {
		if f := ix.file(id); f.state != clutter && !f.isArchive() {
			files = append(files, f)
		}
	}
	slices.SortFunc(files, func(a, b *file) int {
		return cmp.Or(cmp.Compare(a.answerWords, b.answerWords), oneIf(b.side == inputSide)-oneIf(a.side == inputSide), int(a.id-b.id))
	})
	return files
}

// pairAll gives each possible input its answer, which uses up the families.
func (ix *index) pairAll() {
	var files []*file
	for id, r := range ix.records {
		if isAlone := r.partner == 0; !r.isLast || isAlone && r.state == sent {
			continue
		}
		files = ix.family(fileID(id), files[:0])
		hasTest := false
		for _, f := range files {
			if f.isAnswer() || f.role == answerRole {
				continue
			}
			answer := ix.takeAnswer(f, files)
			if f.hasAnswer = answer != nil; f.hasAnswer {
				f.partner = answer.id
			}
			// An answer that no other file explains makes a test of any name.
			if f.side == inputSide || f.hasAnswer && !hasTest && (f.hasInputWord || answer.side == answerSide) {
				f.role, hasTest = testRole, true
			}
		}
		ix.store(files...)
	}
	ix.families = nil
}

// answerFor takes the answer of an input that need not be in the index.
func (ix *index) answerFor(name string) *file {
	l, k := labelOf(name, "")
	files := ix.family(ix.families[k], nil)
	defer ix.store(files...)
	return ix.takeAnswer(&file{name: name, label: l}, files)
}

// takeAnswer returns the best of a test's answers that is still free, or nil.
func (ix *index) takeAnswer(test *file, files []*file) (best *file) {
	isCandidate := func(f *file) bool { return f.answerWords > test.answerWords && f.role != answerRole }
	for _, f := range files {
		suitsBetter := func(rival *file) bool {
			return rival.name != test.name && rival.side == inputSide && !rival.hasAnswer &&
				rival.answerWords < f.answerWords && ix.closeness(rival, f) > ix.closeness(test, f)
		}
		if isCandidate(f) && f.state != excluded && !slices.ContainsFunc(files, suitsBetter) &&
			(best == nil || ix.rank(test, f) < ix.rank(test, best)) {
			best = f
		}
	}
	for _, f := range files {
		if f == best {
			f.role = answerRole
		} else if isCandidate(f) && (!f.byEnding || ix.closeness(test, f) >= sameStemInAnyCase) {
			f.role = spareRole
		}
	}
	return best
}

// The marks of closeness, each worth more than all before it.
const (
	sameCompression = 1 << iota
	ownName
	sameStemInAnyCase
	sameStem
)

// closeness keeps A.out for A.in from a.in, and 1.out for 1.in from 1.dat.
func (ix *index) closeness(test, answer *file) int {
	input, name, own := withoutCompression(test.name), withoutCompression(answer.name), AnswerName(test.name, ix.suffix)
	marks := ownName*oneIf(name == own) | sameCompression*oneIf(test.name[len(input):] == answer.name[len(name):])
	stem := ix.stem(name)
	for _, model := range [...]string{ix.stem(own), ix.stem(input), input} {
		marks |= sameStem*oneIf(stem == model) | sameStemInAnyCase*oneIf(strings.EqualFold(stem, model))
	}
	return marks
}

// stem drops the suffix, or an ending that is a term or .txt.
func (ix *index) stem(name string) string {
	if stem, ok := cutSuffixFold(name, ix.suffix); ok && ix.suffix != "" {
		return stem
	}
	if p, _ := parseName(name, nil); p.stemEnd < len(name) {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// rank orders a test's answers, lowest first: by spelling, then the suffix
// asked for, the name that AnswerName gives, and the order of terms.
func (ix *index) rank(test, answer *file) int {
	name, marks := withoutCompression(answer.name), ix.closeness(test, answer)
	ending, rank := strings.TrimPrefix(path.Ext(name), "."), len(terms)
	if _, ok := cutSuffixFold(name, ix.suffix); ok && ix.suffix != "" {
		rank = -2
	} else if marks&ownName != 0 && (ix.preferOwn || !strings.EqualFold(ending, "out")) {
		rank = -1
	} else if answer.isAnswer() {
		rank = termIndex(ending)
	}
	return rank - 2*len(terms)*(marks/sameStemInAnyCase)
}
