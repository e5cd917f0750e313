package lights

import (
	"context"
	"encoding/binary"
	"math/bits"

	"puzzleq/solvers"
)

// maxSide is the largest number that fits a [numeral].
const maxSide = 99_999_999

// A numeral is a positive number's decimal text, held in one word so that one
// store prints it. It is several times quicker than strconv.
type numeral struct {
	text   uint64 // the first digit is the lowest byte
	digits int
}

// fourDigits has each number below 10,000, padded with zeros to four digits.
var fourDigits = func() (table [10_000]struct{ text, zeros uint32 }) {
	for n := range uint32(len(table)) {
		digits := n/1000 | n/100%10<<8 | n/10%10<<16 | n%10<<24
		table[n].text, table[n].zeros = digits|0x30303030, uint32(bits.TrailingZeros32(digits)/8)
	}
	return table
}()

func numeralOf(n int) numeral {
	var low uint64
	digits := 4
	if n >= len(fourDigits) {
		n, low, digits = n/len(fourDigits), uint64(fourDigits[n%len(fourDigits)].text)<<32, 8
	}
	high := fourDigits[n]
	return numeral{(low | uint64(high.text)) >> (8 * high.zeros % wordBits), digits - int(high.zeros)}
}

// printedSize counts the bytes of the presses' lines.
func printedSize(presses grid) int {
	size, nextPower := 0, 10
	for k := range presses.strips() {
		first := k*wordBits + 1
		if first >= nextPower {
			nextPower *= 10
		}
		// Numbers gain a digit at nextPower, and so at most once in a strip.
		rest, firstLonger := numeralOf(first).digits+len(" \n"), uint(nextPower-first)
		for row, word := range presses.strip(k) {
			size += bits.OnesCount64(word)*(numeralOf(row+1).digits+rest) + bits.OnesCount64(word>>firstLonger)
		}
	}
	return size
}

// lineRoom is how far from its start the printing of one line may write.
const lineRoom = 32

// printPresses writes a line "row column" for each press, size bytes in all.
func printPresses(ctx context.Context, presses grid, size int) ([]byte, error) {
	const pollBytes = 1 << 20
	text := solvers.NewBuffer(size + lineRoom)
	end, nextPoll := 0, pollBytes
	for top, band := range presses.bands {
		strips := band.strips()
		for row := range band.height {
			rowText := numeralOf(top + row + 1)
			for k := range strips {
				end += printWord(text[end:], rowText, k*wordBits+1, band.words[k*band.height+row])
				if end < nextPoll {
					continue
				}
				if nextPoll += pollBytes; ctx.Err() != nil {
					return nil, &solvers.UnfinishedError{Progress: "solved, but the answer is not printed"}
				}
			}
		}
	}
	return text[:size], nil
}

// printWord prints the presses of one word, and counts the bytes. The & and the
// % on its indices change nothing, but let the compiler omit range checks.
func printWord(text []byte, row numeral, firstColumn int, word uint64) int {
	end, gap := 0, row.digits&15
	for ; word != 0; word &= word - 1 {
		column := numeralOf(firstColumn + bits.TrailingZeros64(word))
		line := (*[lineRoom]byte)(text[end : end+lineRoom])
		binary.LittleEndian.PutUint64(line[:], row.text)
		line[gap] = ' '
		binary.LittleEndian.PutUint64(line[gap+1:], column.text)
		last := gap + 1 + column.digits
		line[last%lineRoom] = '\n'
		end += last + 1
	}
	return end
}
