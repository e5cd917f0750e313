package lights

// Text is read and printed by the board's rows, but a transposed grid stores its
// columns. A band is some consecutive rows of the board, as a grid that is not
// transposed. A transposed grid has a band for each strip; any other is one band.

// bands yields each band with the number of rows above it.
func (g *grid) bands(yield func(top int, band grid) bool) { g.eachBand(false, yield) }

// bandsToFill is like bands, but its caller sets every word, and the grid keeps them.
func (g *grid) bandsToFill(yield func(top int, band grid) bool) { g.eachBand(true, yield) }

func (g *grid) eachBand(filling bool, yield func(top int, band grid) bool) {
	if !g.transposed {
		yield(0, *g)
		return
	}
	band := newGrid(shape{height: wordBits, width: g.height})
	for k := range g.strips() {
		band.height = g.stripWidth(k)
		block := func(i int) []uint64 { return g.strip(k)[i*wordBits:][:band.stripWidth(i)] }
		if !filling {
			for i := range band.strips() {
				transpose(band.strip(i), block(i))
			}
		}
		if !yield(k*wordBits, band) {
			return
		}
		if filling {
			for i := range band.strips() {
				transpose(block(i), band.strip(i))
			}
		}
	}
}

// transpose mirrors up to 64 x 64 bits in their diagonal. For each size of
// square it swaps the off-diagonal quarters, and the sizes may come in any
// order: the one taken here leaves out the most words of a narrow block.
func transpose(to, from []uint64) {
	var block [wordBits]uint64
	copy(block[:], from)
	// Each %wordBits below changes nothing, but lets the compiler omit a range check.
	narrow := uint(min(len(to), len(from)))
	for level := range uint(len(lowHalves)) {
		if len(to) < len(from) {
			level = uint(len(lowHalves)) - 1 - level
		}
		half, low := uint(1)<<level%wordBits, lowHalves[level]
		for i := uint(0); i <= (narrow-1)|(half-1); i = (i + half + 1) &^ half {
			upper, lower := &block[i%wordBits], &block[(i+half)%wordBits]
			differ := (*upper>>half ^ *lower) & low
			*upper ^= differ << half
			*lower ^= differ
		}
	}
	copy(to, block[:])
}

// lowHalves has the low half of every run of 2, 4, 8, 16, 32 and 64 bits.
var lowHalves = [...]uint64{
	0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f,
	0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff,
}
