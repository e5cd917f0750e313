package peg

// A unionTable unites a set for each hole of a set, eight holes at a time.
type unionTable [maxHoles / 8][256]holeSet

func newUnionTable(sets *[maxHoles]holeSet) *unionTable {
	var t unionTable
	for i := range t {
		for s := holeSet(1); s < 256; s++ {
			t[i][s] = t[i][s&(s-1)] | sets[8*i+s.first()]
		}
	}
	return &t
}

func (t *unionTable) union(s holeSet) holeSet {
	return t[0][byte(s)] | t[1][byte(s>>8)] | t[2][byte(s>>16)] | t[3][byte(s>>24)] |
		t[4][byte(s>>32)] | t[5][byte(s>>40)] | t[6][byte(s>>48)] | t[7][byte(s>>56)]
}

// A sumTable adds up a value for each hole of a set, eight holes at a time.
type sumTable [maxHoles / 8][256]uint64

func newSumTable(values *[maxHoles]uint64) *sumTable {
	var t sumTable
	for i := range t {
		for s := holeSet(1); s < 256; s++ {
			t[i][s] = t[i][s&(s-1)] + values[8*i+s.first()]
		}
	}
	return &t
}

func (t *sumTable) sum(s holeSet) uint64 {
	return t[0][byte(s)] + t[1][byte(s>>8)] + t[2][byte(s>>16)] + t[3][byte(s>>24)] +
		t[4][byte(s>>32)] + t[5][byte(s>>40)] + t[6][byte(s>>48)] + t[7][byte(s>>56)]
}
