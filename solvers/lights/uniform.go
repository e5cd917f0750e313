package lights

import "encoding/binary"

// readUniformRow is the fast path for a row with the same one separator between
// all its lights, which it reads four lights at a time. It returns the length
// of the line that text starts with, or 0 if that is left to [readAnyRow].
func readUniformRow(text []byte, band *grid, row int, strict bool) int {
	const (
		lightBits = 0x0001_0001_0001_0001 // where "0 0 0 0 " and "1 1 1 1 " differ
		gather    = 0x1000_2000_4000_8000 // moves those bits to the top of a word
	)
	start := skip(text, 0, func(c byte) bool { return c == ' ' })
	end := start + 2*band.width - 1
	newline := skipOne(text, skipOne(text, end, ' '), '\r')
	if newline >= len(text) || text[newline] != '\n' {
		return 0
	}
	separator := text[start+1]
	if band.width > 1 && separator != ' ' && (strict || !isSeparator(separator)) {
		return 0
	}

	dark := ('0' | uint64(separator)<<8) * lightBits // the text of four lights that are off
	var differing uint64                             // from dark, in any of the words
	for i := row; start < end; i += band.height {
		var word uint64
		for bit := uint(0); bit < wordBits && start < end; bit, start = bit+4, start+8 {
			four := eightBytes(text[start:]) ^ dark
			if left := end - start; left < 8 {
				four &= 1<<(8*left%wordBits) - 1
			}
			differing |= four
			word |= four * gather >> 60 << bit
		}
		band.words[i] = word
	}
	if differing&^lightBits != 0 {
		return 0
	}
	return newline + 1
}

func skipOne(text []byte, at int, c byte) int {
	if at < len(text) && text[at] == c {
		return at + 1
	}
	return at
}

// eightBytes returns the start of text as a word, padded with zeros.
func eightBytes(text []byte) (word uint64) {
	if len(text) >= 8 {
		return binary.LittleEndian.Uint64(text)
	}
	for i, c := range text {
		word |= uint64(c) << (8 * i)
	}
	return word
}
