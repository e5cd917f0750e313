package lights

import (
	"math/bits"
	"slices"
)

// A vector is a row of bits, added without carries. It stands for a column of
// cells, with bit k for row k, or for a polynomial over GF(2), with bit k for
// s^k. All vectors in one operation are of one size.
type vector []uint64

// newVector has room for bits 0 to n.
func newVector(n int) vector { return make(vector, n/wordBits+1) }

func (v vector) bit(k int) uint64 { return v[uint(k)/wordBits] >> (uint(k) % wordBits) & 1 }

func (v vector) addBit(k int, bit uint64) { v[uint(k)/wordBits] ^= bit << (uint(k) % wordBits) }

// setBits sets each bit k of v to the given bit of words[k].
func (v vector) setBits(words []uint64, bit uint) {
	for i := range v {
		var gathered uint64
		for _, word := range slices.Backward(words[i*wordBits : min((i+1)*wordBits, len(words))]) {
			gathered = gathered<<1 | word>>bit&1
		}
		v[i] = gathered
	}
}

// degree returns the highest bit that is set, or -1.
func (v vector) degree() int {
	top := len(v) - 1
	for top > 0 && v[top] == 0 {
		top--
	}
	return top*wordBits + bits.Len64(v[top]) - 1
}

// dot is the inner product over GF(2): true if v and w share an odd number of bits.
func (v vector) dot(w vector) bool {
	var shared uint64
	for i, word := range w {
		shared ^= v[i] & word
	}
	return bits.OnesCount64(shared)%2 == 1
}

// addShifted adds w s^k to v.
func (v vector) addShifted(w vector, k int) {
	v, shift := v[uint(k)/wordBits:], uint(k)%wordBits
	var carry uint64
	for i, word := range w[:len(v)] {
		v[i] ^= word<<shift | carry
		carry = word >> 1 >> (wordBits - 1 - shift)
	}
}

func (v vector) add(w vector) { v.addShifted(w, 0) }

// divide sets the polynomial v to a / b, and leaves the remainder in a.
func (v vector) divide(a, b vector) {
	clear(v)
	degree := b.degree()
	for k := a.degree() - degree; k >= 0; k = a.degree() - degree {
		a.addShifted(b, k)
		v.addBit(k, 1)
	}
}

// euclid returns the gcd of two polynomials, a factor that makes a into the
// gcd modulo f, and f / gcd. It overwrites a and f.
func euclid(a, f vector) (gcd, factor, cofactor vector) {
	// Modulo the first f, f and a are always these multiples of the first a.
	timesF, timesA := make(vector, len(f)), make(vector, len(f))
	timesA.addBit(0, 1)
	for degree := a.degree(); degree >= 0; degree = a.degree() {
		for k := f.degree() - degree; k >= 0; k = f.degree() - degree {
			f.addShifted(a, k)
			timesF.addShifted(timesA, k)
		}
		f, a, timesF, timesA = a, f, timesA, timesF
	}
	return f, timesF, timesA
}

// setPolynomial sets v to the sum of U_k(s) over the bits k of a column, by
// Clenshaw's recurrence. It overwrites spare.
func (v vector) setPolynomial(column, spare vector) {
	clear(v)
	clear(spare)
	top := column.degree()
	sum, older := v, spare
	if top%2 == 0 { // so that the last swap leaves the sum in v
		sum, older = older, sum
	}
	for k := top; k >= 0; k-- {
		carry := column.bit(k)
		for i, word := range sum {
			older[i] ^= word<<1 | carry
			carry = word >> (wordBits - 1)
		}
		sum, older = older, sum
	}
}

// setProduct sets the column v of n cells to p(S) column, by Horner's rule.
// S moves every cell to both of its neighbours.
func (v vector) setProduct(p, column vector, n int) {
	clear(v)
	last, cells := len(v)-1, uint64(1)<<(uint(n)%wordBits)-1
	for k := p.degree(); k >= 0; k-- {
		term, below, word := -p.bit(k), uint64(0), v[0]
		for i, above := range v[1:] {
			v[i] = (word<<1 | below>>(wordBits-1)) ^ (word>>1 | above<<(wordBits-1)) ^ column[i]&term
			below, word = word, above
		}
		v[last] = ((word<<1 | below>>(wordBits-1)) ^ word>>1 ^ column[last]&term) & cells
	}
}
