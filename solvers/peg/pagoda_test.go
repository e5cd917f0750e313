package peg

import (
	"context"
	"maps"
	"slices"
	"testing"
)

// pagodasFor learns pagodas from all of the game's positions.
func (g surveyed) pagodasFor(ctx context.Context, most int) (f pagodaFilter) {
	var seen sample
	for _, pegs := range slices.Sorted(maps.Keys(g.longest)) {
		seen.add(pegs)
	}
	f.setEndings(g.shape, g.start, g.region, 1, most)
	for range 2 {
		f.learn(ctx, g.branchAndCut().lp, seen.kept, 8)
	}
	return f
}

func TestPagodasAndMirrorsKeepEveryPositionThatTheOracleNeeds(t *testing.T) {
	t.Parallel()
	ruledOut, mirrored := 0, 0
	for _, g := range surveyedGames(t, 10, 150) {
		mirrors := g.mirrorsKeeping(g.start, g.region)
		for pegs, longest := range g.longest {
			if image := mirrors.canonical(pegs); image != pegs && mirrored < 1000*len(mirrors) {
				mirrored++
				if image.count() != pegs.count() || g.grid.with(image).survey(map[holeSet]int{}) != longest {
					t.Fatalf("\n%sis no mirror image of\n%s", g.grid.with(image), g.grid.with(pegs))
				}
			}
		}
		for most := 1; most <= maxEndingSize; most++ {
			f := g.pagodasFor(t.Context(), most)
			for pegs := range g.longest {
				if !f.rulesOut(pegs) {
					continue
				}
				if ruledOut++; g.fewest(pegs) <= most {
					t.Fatalf("pagodas deny %d pegs to\n%s", most, g.grid.with(pegs))
				}
			}
		}
	}
	if ruledOut < 10_000 || mirrored < 1000 {
		t.Errorf("only %d positions were ruled out and %d mirrored", ruledOut, mirrored)
	}
}

// With no other method to find the best play for it, a search that pruned too
// much would miss it.
func TestDepthFirstSearchFindsTheBestPlayUnderEveryRuleAtOnce(t *testing.T) {
	t.Parallel()
	for _, g := range surveyedGames(t, 11, 200) {
		s := search{shape: g.shape, enough: g.longest[g.start], visitsLeft: 1 << 30}
		s.prover = &prover{
			mirrors: g.mirrorsKeeping(g.start, g.region),
			pagodas: g.pagodasFor(t.Context(), g.fewest(g.start)),
			visited: newVisitedSet(),
		}
		start := g.position(g.start)
		if s.visit(start, g.open(start), lineSet{}, 0); s.best.length != g.longest[g.start] {
			t.Fatalf("got %d jumps, want %d for\n%s", s.best.length, g.longest[g.start], g.grid)
		}
	}
}

func TestInvalidPagodasAreRefused(t *testing.T) {
	s := parse(t, "o..").shape
	for weights, want := range map[pagoda]bool{
		{1, 1, 2}: true, {-1, 1, 0}: true, {1, 1, 3}: false, {3, 1, 1}: false, {0, -1, 0}: false, {100, 100, 100}: false,
	} {
		if weights.valid(s.moves(s.holes)) != want {
			t.Errorf("valid(%v) is not %v", weights[:3], want)
		}
	}
}
