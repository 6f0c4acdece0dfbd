package server_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

var oneStanding = world.Config{Standing: 1}

// stopwatch counts its ticks by their elapsed time. Its tenth tick takes a while.
type stopwatch struct {
	w     *world.World
	ticks map[time.Duration]int
}

func (*stopwatch) Start() error { return nil }
func (*stopwatch) Stop(bool)    {}

func (g *stopwatch) Update(elapsed time.Duration) {
	if g.ticks[elapsed]++; g.w.Tick() == 10 {
		time.Sleep(40 * time.Millisecond)
	}
}

func TestRule2TickRunsAtItsKindsRateAndElapsedIsAlwaysOnePeriod(t *testing.T) {
	for rate, want := range map[int]int{0: 60, 20: 20, 144: 144} {
		setup := func(s *tactus.Server) {
			s.AddWorld("watch", func(w *world.World) world.Game {
				return &stopwatch{w, map[time.Duration]int{}}
			}, world.Config{Standing: 1, TickRate: rate})
		}
		play(t, script{world: oneStanding, kit: tactustest.Config{Setup: setup}}, func(t *testing.T, s *stage) {
			s.Advance(2 * time.Second)
			ticks := tactustest.Game[*stopwatch](s.Server).ticks
			expect(t, "ticks by elapsed time", fmt.Sprint(ticks), fmt.Sprint(map[time.Duration]int{time.Second / time.Duration(want): 2 * want}))
			expect(t, "ticks of the arena beside it", s.game().Tick(), 120)
		})
	}
}

func TestRule2TickDoesNotDriftWhenEachTakesFiveMilliseconds(t *testing.T) {
	play(t, script{world: oneStanding, update: func(*game) { time.Sleep(5 * time.Millisecond) }}, func(t *testing.T, s *stage) {
		s.Advance(time.Minute)
		expect(t, "ticks", s.Stats().Ticks, 3600)
		expect(t, "dropped ticks", s.Stats().DroppedTicks, 0)
	})
}

func TestRule2TickIsAloneInFlightSoAMessageWaitsBehindNoOther(t *testing.T) {
	play(t, script{world: oneStanding}, func(t *testing.T, s *stage) {
		s.stall(time.Second)
		s.Advance(900 * time.Millisecond)
		s.ActorSystem().Root.Send(s.Worlds()[0].PID, &testpb.Alarm{})
		s.Advance(time.Second)
		expectEvents(t, s.seen("alarm"), "alarm in tick 1")
	})
}

func TestRule3StallMakesUpFor100MillisecondsAndCountsTheRest(t *testing.T) {
	for _, c := range []struct {
		rate                int
		stall               time.Duration
		backToBack, dropped int
	}{
		{60, 55 * time.Millisecond, 3, 0},
		{60, 105 * time.Millisecond, 6, 0},
		{60, 505 * time.Millisecond, 6, 24},
		{20, 505 * time.Millisecond, 2, 8},
	} {
		t.Run(fmt.Sprint(c.stall, " at ", c.rate), func(t *testing.T) {
			play(t, script{
				world:  world.Config{Standing: 1, TickRate: c.rate},
				update: func(g *game) { g.add("tick at %d", time.Now().UnixNano()) },
			}, func(t *testing.T, s *stage) {
				g := s.game()
				g.next = func() { time.Sleep(c.stall) }
				end := time.Now().Add(time.Second/time.Duration(c.rate) + c.stall)
				s.Advance(2 * time.Second)

				atTheEnd := s.seen(fmt.Sprint("tick at ", end.UnixNano())) // the stalled one too
				expect(t, "ticks back to back", len(atTheEnd)-1, c.backToBack)
				expect(t, "dropped ticks", int(s.Stats().DroppedTicks), c.dropped)
				expect(t, "ticks", int(g.Tick()), 2*c.rate-c.dropped)
			})
		})
	}
}

func TestAStalledWorldHoldsUpNoOther(t *testing.T) {
	play(t, script{world: world.Config{Standing: 2}}, func(t *testing.T, s *stage) {
		s.stall(2 * time.Second)
		s.Advance(time.Second)
		other := s.game()
		expect(t, "the world that answers", other.Address().Key, "2")
		expect(t, "its ticks", other.Tick(), 61)
	})
}
