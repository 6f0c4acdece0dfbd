package server_test

import (
	"testing"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/world"
)

func TestRule7RunnerGetsEachPacketsTypeOrNoneAndMayRunIt(t *testing.T) {
	play(t, script{declare: withRunner(func(g *game, packet protoreflect.MessageType, handle func() error) error {
		if packet == nil {
			g.add("run an unknown type")
		} else {
			g.add("run %s", packet.Descriptor().Name())
		}
		defer g.add("ran")
		return handle()
	})}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		must(t, ann.Send(&testpb.Note{Number: 1}))
		must(t, ann.Send(&testpb.Command{}))
		s.Settle()
		must(t, ann.SendUnreliable(&testpb.Note{Number: 2}))
		s.Settle()
		expectEvents(t, s.seen("r", "note"), "run Note", "note 1", "ran", "run an unknown type", "ran", "run Note", "note 2", "ran")
	})
}

func TestRule7RunnerMayDropAPacket(t *testing.T) {
	play(t, script{declare: withRunner(func(g *game, _ protoreflect.MessageType, handle func() error) error {
		if g.add("offer"); len(g.seen("offer")) == 2 {
			return nil
		}
		return handle()
	})}, func(t *testing.T, s *stage) {
		sendNotes(t, s.Join("arena", "Ann"), 3)
		s.Settle()
		expectEvents(t, s.seen("note"), "note 1", "note 3")
	})
}

func TestRule7RunnerMayPutAPacketOffUntilJustBeforeUpdateAndLaterOnesWait(t *testing.T) {
	play(t, script{
		world: world.Config{TickRate: 1},
		declare: withRunner(func(g *game, _ protoreflect.MessageType, handle func() error) error {
			if g.add("offer"); len(g.seen("offer")) == 1 {
				return world.ErrPutOff
			}
			return handle()
		}),
	}, func(t *testing.T, s *stage) {
		ann, g := s.Join("arena", "Ann"), s.game()
		g.After(0, &testpb.Alarm{})
		g.next = func() { g.add("update") }
		sendNotes(t, ann, 2)
		s.Advance(500 * time.Millisecond)
		expectEvents(t, s.seen("offer", "note"), "offer")

		s.AdvanceTicks(1)
		expectEvents(t, s.seen("alarm", "note", "update"), "alarm in tick 2", "note 1", "note 2", "update")
	})
}

func TestARunnerThatKeepsAHandlingIsToldToPutItOff(t *testing.T) {
	play(t, script{kit: allowPanics, declare: withRunner(func(g *game, _ protoreflect.MessageType, handle func() error) error {
		g.next = func() { _ = handle() }
		return nil
	})}, func(t *testing.T, s *stage) {
		sendNotes(t, s.Join("arena", "Ann"), 1)
		s.Advance(3 * period)
		s.expectLogged("after its runner returned", "world.ErrPutOff")
		expectEvents(t, s.seen("note"))
	})
}
