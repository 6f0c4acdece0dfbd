package client_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func TestAShotIsJudgedWhereTheShooterDrewTheTarget(t *testing.T) {
	for _, rate := range []int{20, 60} {
		t.Run(fmt.Sprint(rate, " snapshots a second"), func(t *testing.T) {
			play(t, setting{link: badLink, world: world.Config{SnapshotRate: rate}}, func(t *testing.T, s *scene) {
				s.yard.runTarget()
				s.watch(time.Second, s.targetAsDrawn)

				// Each shot says where the target was drawn: an input in Dy, a packet as the bits of Target.
				shots, worst, unaided := map[string]int{}, map[string]float64{}, 0.0
				judge := func(by string, p *world.Player, drawn float32) {
					shots[by]++
					worst[by] = max(worst[by], math.Abs(float64(s.yard.bodies.AsSeenBy(p, s.yard.target).X-drawn)))
					unaided = max(unaided, float64(s.targetOnServer().X-drawn))
				}
				s.yard.onMove = func(p *world.Player, move *testpb.Move) { judge("input", p, move.Dy) }
				s.yard.onCommand = func(p *world.Player, c *testpb.Command) { judge("packet", p, math.Float32frombits(c.Target)) }

				drawn, frames := s.targetAsDrawn(), 0
				s.ann.SampleInputs(func() proto.Message { return &testpb.Move{Dy: drawn} })
				s.ann.OnFrame(func() {
					drawn = s.targetAsDrawn()
					if frames++; frames%6 == 0 {
						must(t, s.ann.Send(&testpb.Command{Target: math.Float32bits(drawn)}))
					}
				})
				s.Advance(5 * time.Second)
				t.Logf("of the shots %v, the worst were off by %.3f and %.3f; without rewinding, by %.1f", shots, worst["input"], worst["packet"], unaided)
				if shots["input"] < 250 || shots["packet"] < 40 || max(worst["input"], worst["packet"]) > 0.5 {
					t.Error("want every shot within 0.5")
				}
			})
		})
	}
}

func TestAShotWithoutInterpolationIsJudgedAtTheSnapshotShown(t *testing.T) {
	play(t, setting{link: tactustest.Link{Latency: 75 * time.Millisecond}}, func(t *testing.T, s *scene) {
		s.yard.runTarget()
		s.Advance(time.Second)
		var judged float32
		s.yard.onCommand = func(p *world.Player, _ *testpb.Command) { judged = s.yard.bodies.AsSeenBy(p, s.yard.target).X }
		shown := s.bodies.Get(s.yard.target).X
		must(t, s.ann.Send(&testpb.Command{}))
		if s.Settle(); math.Abs(float64(judged-shown)) > 0.02 {
			t.Errorf("it was shown at %v, and judged at %v", shown, judged)
		}
	})
}

func TestAClientCannotStretchTheRewindWindow(t *testing.T) {
	play(t, setting{}, func(t *testing.T, s *scene) {
		s.yard.runTarget()
		s.watch(time.Second, s.targetAsDrawn)
		var back []float64
		judge := func(p *world.Player) {
			back = append(back, float64(s.targetOnServer().X-s.yard.bodies.AsSeenBy(p, s.yard.target).X)/speed)
		}
		s.yard.onCommand = func(p *world.Player, _ *testpb.Command) { judge(p) }
		s.yard.onMove = func(p *world.Player, _ *testpb.Move) { judge(p) }

		s.ann.SetFrameRate(0) // so that it goes on claiming the moment of its last frame
		s.Advance(3 * time.Second)
		must(t, s.ann.Send(&testpb.Command{}))
		must(t, s.ann.SendInput(&testpb.Move{}))
		s.Advance(time.Second)
		if len(back) != 2 {
			t.Fatalf("%d of 2 shots were judged", len(back))
		}
		for _, seconds := range back {
			if seconds > rewind.Seconds()+0.001 || seconds < (rewind-2*tick).Seconds() {
				t.Errorf("a claim of 3 s was judged %.3f s back, with a window of %v", seconds, rewind)
			}
		}
	})
}
