package client_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func (s *scene) targetOnServer() *testpb.Body { return s.yard.bodies.Get(s.yard.target) }

func (s *scene) targetAsDrawn() float32 { return s.bodies.Smooth(s.yard.target).X }

// targetDelay returns how long ago the running target was where it is drawn.
func (s *scene) targetDelay() time.Duration {
	return time.Duration(float64(s.targetOnServer().X-s.targetAsDrawn()) / speed * float64(time.Second))
}

func TestOthersMoveEvenlyBetweenSnapshots(t *testing.T) {
	for _, rate := range []int{10, 25, 60} {
		t.Run(fmt.Sprint(rate, " snapshots a second"), func(t *testing.T) {
			link := tactustest.Link{Latency: 75 * time.Millisecond, Jitter: 5 * time.Millisecond}
			play(t, setting{link: link, world: world.Config{SnapshotRate: rate}}, func(t *testing.T, s *scene) {
				s.yard.runTarget()
				s.watch(2*time.Second, s.targetAsDrawn)
				least, most := s.watch(2*time.Second, s.targetAsDrawn)
				t.Logf("a frame moved it by %.2f to %.2f, for a stride of %v, %v late", least, most, stride, s.targetDelay())
				if least < 0.85*stride || most > 1.1*stride {
					t.Error("it did not move evenly")
				}
			})
		})
	}
}

func TestTheDelayFollowsJitterUpAndDown(t *testing.T) {
	calm := tactustest.Link{Latency: 20 * time.Millisecond}
	play(t, setting{link: calm}, func(t *testing.T, s *scene) {
		s.yard.runTarget()
		s.watch(time.Second, s.targetAsDrawn)
		low := s.targetDelay()

		s.ann.SetLink(tactustest.Link{Latency: calm.Latency, Jitter: 80 * time.Millisecond})
		s.watch(2*time.Second, s.targetAsDrawn)
		least, most := s.watch(3*time.Second, s.targetAsDrawn)
		high := s.targetDelay()

		s.ann.SetLink(calm)
		slowest, fastest := s.watch(6*time.Second, s.targetAsDrawn)
		t.Logf("the delay went from %v to %v to %v; under jitter a frame moved it by %.2f to %.2f", low, high, s.targetDelay(), least, most)
		if low > 50*time.Millisecond || high < low+55*time.Millisecond || high > low+110*time.Millisecond || s.targetDelay() > low+time.Millisecond {
			t.Error("the delay did not follow the jitter")
		}
		if min(least, slowest) < 0.7*stride || max(most, fastest) > 1.3*stride {
			t.Errorf("it did not move evenly; on the way down a frame moved it by %.2f to %.2f", slowest, fastest)
		}
	})
}

func TestAnglesTurnByTheShorterArc(t *testing.T) {
	play(t, setting{world: world.Config{SnapshotRate: 10}}, func(t *testing.T, s *scene) {
		s.targetOnServer().Heading = 3
		s.Settle()
		s.watch(time.Second, s.targetAsDrawn)
		s.targetOnServer().Heading = -3
		between := 0
		s.ann.OnFrame(func() {
			switch off := math.Abs(math.Remainder(float64(s.bodies.Smooth(s.yard.target).Heading)-math.Pi, 2*math.Pi)); {
			case off > 0.15:
				t.Errorf("it points %v away from the shorter arc's middle", off)
			case off < 0.13:
				between++
			}
		})
		if s.Advance(time.Second); between < 4 {
			t.Errorf("it was seen turning in %d frames", between)
		}
	})
}

func TestAStepAfterAnIdleSpellTakesOneIntervalAndATeleportNone(t *testing.T) {
	const framesPerSnapshot = 6
	link := tactustest.Link{Latency: 75 * time.Millisecond}
	play(t, setting{link: link, world: world.Config{SnapshotRate: 60 / framesPerSnapshot}}, func(t *testing.T, s *scene) {
		s.watch(3*time.Second, s.targetAsDrawn)
		s.targetOnServer().X += 60
		// Spread over the idle spell, nearly all of the step would be in the past when it arrives.
		if least, most := s.watch(time.Second, s.targetAsDrawn); least < 0 || math.Abs(most-60/framesPerSnapshot) > 0.1 {
			t.Errorf("a step of 60 moved it by %v to %v in a frame", least, most)
		}

		s.yard.runTarget()
		s.watch(time.Second, s.targetAsDrawn)
		s.targetOnServer().X += 1000
		s.yard.bodies.Teleport(s.yard.target)
		if _, most := s.watch(time.Second, s.targetAsDrawn); most < 1000 {
			t.Errorf("a teleport of 1000 moved it by at most %v in a frame", most)
		}
	})
}

func TestWorldTimeIsCloseToTheServers(t *testing.T) {
	link := badLink
	link.Jitter = 10 * time.Millisecond
	play(t, setting{link: link}, func(t *testing.T, s *scene) {
		check := func(when string) {
			s.Advance(3 * time.Second)
			must(t, s.ann.Update())
			off := s.ann.WorldTime() - s.yard.w.Now() - time.Since(s.yard.w.WallTime())
			if t.Logf("%s it is off by %v", when, off); off.Abs() > tick {
				t.Error("that is too far")
			}
		}
		check("in an idle world")

		s.yard.onTick = func(time.Duration) {
			s.yard.onTick = nil
			time.Sleep(500 * time.Millisecond)
		}
		check("after a stall")

		s.yard.runTarget()
		check("in a busy world")
	})
}
