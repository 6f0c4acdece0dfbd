package server_test

import (
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
)

func TestTheInputQueueIsShortAgainWithinASecondOfAStall(t *testing.T) {
	playOnEachTransport(t, script{}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		ann.SampleInputs(func() proto.Message { return &testpb.Move{Dx: 1} })
		var waiting uint64
		ann.OnFrame(func() { waiting = ann.Stats().PendingInputs })
		s.Advance(time.Second)
		before := waiting

		s.stall(500 * time.Millisecond)
		s.Advance(450 * time.Millisecond)
		expectBetween(t, "inputs waiting in the stall", waiting, 25, 35)
		s.Advance(50*time.Millisecond + time.Second)
		expectBetween(t, "inputs waiting a second later", waiting, 0, before)
	})
}

func TestInputsAtThreeTimesTheRateMoveAPlayerNoFaster(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		cheat := s.Join("arena", "Cheat")
		cheat.SetFrameRate(180)
		cheat.OnFrame(func() { must(t, cheat.SendInput(&testpb.Move{Dx: 1})) })
		s.Advance(3 * time.Second)

		g := tactustest.GameOf[*game](cheat)
		expectBetween(t, "steps", uint64(g.bodies.Of(g.player("Cheat")).X), g.Tick()-5, g.Tick())
		expectBetween(t, "surplus inputs", s.Stats().Dropped["surplus_input"], 250, 360)
		must(t, cheat.Err())
	})
}
