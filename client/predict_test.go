package client_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// stride is how far one input, or one tick of the target, moves.
const stride = speed / 60.0

var badLink = tactustest.Link{Latency: 75 * time.Millisecond, Loss: 0.05}

// steer turns prediction on, and returns the controls that the client samples.
func (s *scene) steer() *testpb.Move {
	controls := new(testpb.Move)
	client.Predict(s.bodies, walk)
	s.ann.SampleInputs(func() proto.Message { return controls })
	return controls
}

func (s *scene) annAsDrawn() float32 {
	id := s.bodies.MyID()
	return s.bodies.Smooth(id).X
}

// watch lets time pass, and returns the least and the most that a value changed from frame to frame.
func (s *scene) watch(d time.Duration, draw func() float32) (least, most float64) {
	least, most = math.Inf(1), math.Inf(-1)
	last := draw()
	s.ann.OnFrame(func() {
		now := draw()
		least, most, last = min(least, float64(now-last)), max(most, float64(now-last)), now
	})
	s.Advance(d)
	s.ann.OnFrame(nil)
	return least, most
}

func TestTheOwnBodyMovesOnTheFrameOfItsInputAndEndsWhereTheServerHasIt(t *testing.T) {
	for _, transport := range []client.Transport{client.QUIC, client.WebSocket} {
		t.Run(string(transport), func(t *testing.T) {
			play(t, setting{link: badLink, transport: transport}, func(t *testing.T, s *scene) {
				controls := s.steer()
				s.Advance(time.Second)
				controls.Dx = 0.7
				if s.Advance(tick); s.annAsDrawn() <= 0 || s.annOnServer().X != 0 {
					t.Errorf("after one frame it is drawn at %v, and the server has %v", s.annAsDrawn(), s.annOnServer().X)
				}
				least, most := s.watch(4*time.Second, s.annAsDrawn)
				t.Logf("a frame moved it by %.3f to %.3f, for a stride of %.3f", least, most, 0.7*stride)
				if transport == client.QUIC && most-least > 0.01 {
					t.Error("it did not move evenly")
				}
				controls.Dx = 0
				if s.Advance(2 * time.Second); s.annAsDrawn() != s.annOnServer().X {
					t.Errorf("it ends at %v, and the server has %v", s.annAsDrawn(), s.annOnServer().X)
				}
			})
		})
	}
}

func TestAPlayerIsEquallyFastAtAnyFrameRate(t *testing.T) {
	for _, tickRate := range []int{20, 60} {
		for _, frameRate := range []int{10, 60, 144} {
			t.Run(fmt.Sprint(frameRate, " frames and ", tickRate, " ticks"), func(t *testing.T) {
				play(t, setting{link: badLink, world: world.Config{TickRate: tickRate}}, func(t *testing.T, s *scene) {
					s.ann.SetFrameRate(frameRate)
					controls := s.steer()
					controls.Dx = 1
					s.Advance(500 * time.Millisecond)
					least, most := s.watch(2500*time.Millisecond, s.annAsDrawn)
					controls.Dx = 0
					s.Advance(time.Second)

					perFrame, distance := speed/float64(frameRate), float64(s.annOnServer().X)
					t.Logf("it went %.1f in 3 s, and %.3f to %.3f in a frame", distance, least, most)
					// The first frame stands for one input, however long the wait for it was.
					if math.Abs(distance-3*speed) > max(perFrame, stride)+0.1 || least < 0.99*perFrame || most > 1.01*perFrame {
						t.Errorf("want %v, and %.3f in a frame", 3*speed, perFrame)
					}
				})
			})
		}
	}
}

func TestALoopThatWasStoppedRecoversAtOnce(t *testing.T) {
	play(t, setting{link: badLink}, func(t *testing.T, s *scene) {
		s.yard.runTarget()
		s.steer().Dx = 1
		s.watch(2*time.Second, s.targetAsDrawn)
		s.ann.SetFrameRate(0)
		s.Advance(5 * time.Second)

		before := s.ann.Stats().Inputs
		s.ann.SetFrameRate(60)
		s.Advance(tick)
		if sent := s.ann.Stats().Inputs - before; sent != 1 || math.Abs(float64(s.annAsDrawn()-s.annOnServer().X)-stride/2) > 0.001 {
			t.Errorf("the first frame sent %d inputs and drew %v, with the server at %v", sent, s.annAsDrawn(), s.annOnServer().X)
		}
		if delay := s.targetDelay(); delay > 150*time.Millisecond {
			t.Errorf("the first frame drew the target %v late", delay)
		}
		if least, most := s.watch(time.Second, s.annAsDrawn); most-least > 0.01 || s.ann.Stats().PendingInputs > 13 {
			t.Errorf("then a frame moved it by %v to %v, with %d inputs pending", least, most, s.ann.Stats().PendingInputs)
		}
	})
}

func TestACorrectionIsSmoothedAndATeleportIsNot(t *testing.T) {
	play(t, setting{link: badLink}, func(t *testing.T, s *scene) {
		s.steer()
		s.Advance(time.Second)
		s.annOnServer().X = 100
		least, most := s.watch(1500*time.Millisecond, s.annAsDrawn)
		t.Logf("a push of 100 moved it by at most %.1f in a frame", most)
		if least < 0 || most > 25 || s.annAsDrawn() != 100 {
			t.Errorf("a frame moved it by %v to %v, and it ended at %v", least, most, s.annAsDrawn())
		}

		id := s.bodies.MyID()
		s.annOnServer().X = 900
		s.yard.bodies.Teleport(id)
		if _, most := s.watch(time.Second, s.annAsDrawn); most != 800 {
			t.Errorf("a teleport of 800 moved it by at most %v in a frame", most)
		}
	})
}

func TestPredictionSettlesAfterInputsAreLostForGood(t *testing.T) {
	play(t, setting{link: badLink}, func(t *testing.T, s *scene) {
		s.steer().Dx = 1
		s.Advance(time.Second)
		s.ann.SetLink(tactustest.Link{Down: true})
		s.Advance(time.Second)
		s.ann.SampleInputs(nil)
		s.Advance(time.Second)
		predicted := s.annAsDrawn()

		s.ann.SetLink(badLink)
		s.Advance(5 * time.Second)
		if s.annAsDrawn() != s.annOnServer().X || s.annAsDrawn() >= predicted {
			t.Errorf("it went from %v to %v, and the server has %v", predicted, s.annAsDrawn(), s.annOnServer().X)
		}
	})
}
