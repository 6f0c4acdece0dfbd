package world_test

import (
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// playInputs has a player send inputs numbered from 1, and returns those applied in each tick.
func playInputs(t *testing.T, tickRate, inputRate int, link tactustest.Link) (ticks [][]float32, period time.Duration) {
	t.Helper()
	var moves *world.Inputs[*testpb.Move]
	arena{config: world.Config{TickRate: tickRate}, declare: func(g *game) {
		moves = world.NewInputs[*testpb.Move](g.World, world.InputConfig{Rate: inputRate})
	}}.run(t, func(_ *testing.T, s *tactustest.Server, g *game) {
		ann, move := g.join(s, "Ann"), new(testpb.Move)
		ann.SetLink(link)
		ann.SampleInputs(func() proto.Message {
			move.Dx++
			return move
		})
		g.update = func() {
			var due []float32
			for _, move := range moves.Due() {
				due = append(due, move.Dx)
			}
			ticks = append(ticks, due)
		}
		s.Advance(3 * time.Second)
	})
	return ticks, moves.Period()
}

func TestInputsFallDueAtTheirOwnRate(t *testing.T) {
	for _, c := range []struct {
		tickRate, inputRate int
		period              time.Duration
		dueInFourTicks      []int // sorted
	}{
		{20, 0, time.Second / 60, []int{3, 3, 3, 3}},
		{60, 0, time.Second / 60, []int{1, 1, 1, 1}},
		{60, 30, time.Second / 30, []int{0, 0, 1, 1}},
	} {
		ticks, period := playInputs(t, c.tickRate, c.inputRate, tactustest.Link{})
		var due []int
		for _, inputs := range ticks[len(ticks)-4:] {
			due = append(due, len(inputs))
		}
		slices.Sort(due)
		check(t, "the inputs in each tick", due, c.dueInFourTicks)
		check(t, "the period", period, c.period)
	}
}

func TestInputsAreAppliedInOrderAtMostOnceAndOutliveLoss(t *testing.T) {
	ticks, _ := playInputs(t, 60, 0, tactustest.Link{Latency: 40 * ms, Loss: 0.1, Reorder: 0.1, Duplicate: 0.2})
	applied := slices.Concat(ticks...)
	for i := 1; i < len(applied); i++ {
		if applied[i] <= applied[i-1] {
			t.Fatalf("input %v came after %v", applied[i], applied[i-1])
		}
	}
	if last := int(slices.Max(applied)); last < 165 || len(applied) < last-3 {
		t.Errorf("%d inputs were applied, up to number %d of about 180", len(applied), last)
	}
}
