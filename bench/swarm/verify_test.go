package swarm

import (
	"math"
	"testing"

	"github.com/tactus-go/tactus/bench/pb"
	"github.com/tactus-go/tactus/client"
)

func TestCompareCountsWhatDiffersIsMissingOrIsExtra(t *testing.T) {
	type entities = map[client.ID]*pb.Entity
	const own, atEdge, beyond = 1, 2, 3
	truth := &pb.Truth{Bodies: []*pb.Truth_Body{
		{Id: own, Owner: "me", X: 100, Y: 100, Hp: 100, Name: "bot"},
		{Id: atEdge, X: 350, Y: 100, Heading: math.Pi, Hp: 100, Name: "near"},
		{Id: beyond, X: 350.01, Y: 100, Hp: 100, Name: "far"},
	}}
	for name, c := range map[string]struct {
		change              func(entities)
		checked, mismatches int
	}{
		"the same":                 {func(entities) {}, 2, 0},
		"within half a step":       {func(e entities) { e[atEdge].X += 0.015 }, 2, 0},
		"a full turn apart":        {func(e entities) { e[atEdge].Heading = -math.Pi }, 2, 0},
		"x past half a step":       {func(e entities) { e[atEdge].X += 0.016 }, 2, 1},
		"y past half a step":       {func(e entities) { e[atEdge].Y -= 0.016 }, 2, 1},
		"heading past half a step": {func(e entities) { e[atEdge].Heading -= 0.00005 }, 2, 1},
		"not a number":             {func(e entities) { e[atEdge].X = float32(math.NaN()) }, 2, 1},
		"its own is not exact":     {func(e entities) { e[own].X += 0.001 }, 2, 1},
		"another hp":               {func(e entities) { e[atEdge].Hp = 99 }, 2, 1},
		"another name":             {func(e entities) { e[atEdge].Name = "" }, 2, 1},
		"a server-only field":      {func(e entities) { e[own].Dx = 1 }, 2, 1},
		"missing":                  {func(e entities) { delete(e, atEdge) }, 2, 1},
		"extra":                    {func(e entities) { e[beyond] = &pb.Entity{X: 350.01, Y: 100, Hp: 100, Name: "far"} }, 3, 1},
		"one in place of another":  {func(e entities) { e[9] = e[atEdge]; delete(e, atEdge) }, 3, 2},
	} {
		held := entities{
			own:    {X: 100, Y: 100, Hp: 100, Name: "bot"},
			atEdge: {X: 350, Y: 100, Heading: math.Pi, Hp: 100, Name: "near"},
		}
		c.change(held)
		if checked, mismatches := compare(held, truth, "me", 250); checked != c.checked || mismatches != c.mismatches {
			t.Errorf("%s: %d checked and %d mismatches, want %d and %d", name, checked, mismatches, c.checked, c.mismatches)
		}
	}
}

func TestAWorldThatNeverAnswersIsAMismatch(t *testing.T) {
	if _, mismatches := compare(nil, nil, "me", 0); mismatches == 0 {
		t.Error("a bot passed with nothing to be compared with")
	}
}
