package lights

import "puzzleq/solvers"

// Detect looks for two numbers on the first line that is not blank. It also
// accepts rows of lights that lack their size, so that Parse says so.
func (Kind) Detect(text []byte) (misfit int, ok bool) {
	first, offset := firstLine(text)
	if len(first) == 0 {
		return 0, false
	}
	m, _, misfit := scanPair(first)
	if misfit < 0 {
		return 0, true
	}
	row := first
	if oneNumber := isBlank(first[m.end:]); oneNumber {
		row, _ = firstLine(text[offset+len(first):])
	}
	if countLights(row) > 0 {
		return 0, true
	}
	return offset + misfit, false
}

// firstLine returns the first line that is not blank, from its first field on,
// and the offset of that.
func firstLine(text []byte) (line []byte, offset int) {
	offset = skip(text, 0, func(c byte) bool { return c == '\n' || c == '\r' || isSeparator(c) })
	lines := solvers.NewLines(text[offset:])
	first, _ := lines.Next()
	return first.Text, offset
}

// countLights counts the digits of a row of 0 and 1. Any other line has none.
func countLights(line []byte) (lights int) {
	for _, c := range line {
		if c == '0' || c == '1' {
			lights++
		} else if !isSeparator(c) {
			return 0
		}
	}
	return lights
}

// missingSize explains an unreadable text that starts with rows of lights, or
// with one number and then such rows.
func missingSize(text []byte) error {
	first, offset := firstLine(text)
	second, _ := firstLine(text[offset+len(first):])
	line, at := solvers.Locate(text, offset)
	m, _, misfit := scanPair(first)
	lights, isPair := countLights(first), misfit < 0
	looksLikeSecond := lights == countLights(second) && len(first) == len(second)
	oneNumber := m.end > 0 && isBlank(first[m.end:])
	switch {
	case lights > 0 && (looksLikeSecond || !isPair && !oneNumber):
		return line.Errorf(at, "the size is missing; put the numbers of rows and columns on a line before the lights")
	case oneNumber:
		return line.Errorf(at+m.end, "the size has one number; write the rows and then the columns")
	}
	return nil
}
