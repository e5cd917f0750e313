package battleship

// A line of marks is a longest straight run of them, and so part of one ship.
// maxLines is the most that one ship can cover, with a lost square between each two.
const maxLines = (maxLength + 1) / 2

// lineCounts holds, by length and by n, the positions that cover at least n
// lines of marks. A position covers a line wholly or not at all.
type lineCounts [maxLength + 1][maxLines + 1]placements

// lineStarts returns the first square of each line of marks.
func lineStarts(marks squares) squares { return marks.without(marks.right()).without(marks.down()) }

func newLineCounts(marks squares) *lineCounts {
	var counts lineCounts
	counts[0][0] = startingOn(bay)
	// The positions whose last square starts a line.
	endOnLineStart := startingOn(lineStarts(marks))
	for length := 1; length <= maxLength; length++ {
		shorter := &counts[length-1]
		counts[length][0] = shorter[0]
		for n := 1; n <= maxLines; n++ {
			counts[length][n] = shorter[n].or(shorter[n-1].and(endOnLineStart))
		}
		endOnLineStart = endOnLineStart.back()
	}
	return &counts
}

// prune is false if the ships are too few for the lines of marks. Otherwise it
// removes from the domains the positions that would leave them too few.
//
// At best, the ships of each length take the positions with the most lines.
// The slack is how many more lines those cover than the map has. No ship can
// cover fewer lines than the worst of those positions, less the slack.
func (c *lineCounts) prune(d *domains, marks squares, ships *shipCounts) bool {
	if marks.empty() {
		return true
	}
	slack := -lineStarts(marks).count()
	var worst [maxLength + 1]int
	for length := 1; length <= d.longest; length++ {
		count := int(ships[length])
		for n := 1; count > 0 && 2*n-1 <= length; n++ {
			covering := d.placements[length].and(c[length][n]).count()
			slack += min(covering, count)
			if covering >= count {
				worst[length] = n
			}
		}
	}
	if slack < 0 {
		return false
	}
	for length := 1; length <= d.longest; length++ {
		if n := worst[length] - slack; n > 0 {
			d.placements[length] = d.placements[length].and(c[length][n])
		}
	}
	return true
}
