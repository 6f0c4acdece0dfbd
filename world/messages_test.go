package world_test

import (
	"strings"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// answering logs each note with its sender, and answers a ping.
var answering = arena{config: world.Config{Standing: 2, Capacity: 1}, declare: func(g *game) {
	world.Receive(g.World, func(note *testpb.Note) error {
		if g.log("%s from %s", note.Text, g.Sender()); note.Text == "ping" {
			g.Send(g.Sender(), &testpb.Note{Text: "pong"})
		}
		return nil
	})
}}

func TestAWorldSendsAnotherACopyAndGetsAnAnswer(t *testing.T) {
	answering.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		s.Join("arena", "Ann")
		other := tactustest.GameOf[*game](s.Join("arena", "Bob"))
		g.inUpdate(s, func() {
			note := &testpb.Note{Text: "ping"}
			g.Send(world.Address{Kind: "arena", Key: "2"}, note)
			note.Text = "changed"
		})
		check(t, "what the other got", other.events, []string{"ping from arena/1"})
		check(t, "the answer", g.events, []string{"pong from arena/2"})
		check(t, "the sender outside a receiver", g.Sender(), world.Address{})
	})
}

func TestAWorldReachesAPlainActorByItsName(t *testing.T) {
	answering.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		_, err := s.ActorSystem().Root.SpawnNamed(actor.PropsFromFunc(func(ctx actor.Context) {
			if note, ok := ctx.Message().(*testpb.Note); ok {
				ctx.Request(ctx.Sender(), &testpb.Note{Text: strings.ToUpper(note.Text)})
			}
		}), "crier")
		check(t, "the error", err, nil)
		g.inUpdate(s, func() { g.Send(world.Actor("crier"), &testpb.Note{Text: "hello"}) })
		check(t, "the answer", g.events, []string{"HELLO from actor/crier"})
	})
}

func TestAnAnswerToAMessageWithoutASenderGoesNowhere(t *testing.T) {
	answering.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		s.ActorSystem().Root.Send(s.Worlds()[0].PID, &testpb.Note{Text: "ping"})
		s.AdvanceTicks(1)
		check(t, "the messages", g.events, []string{"ping from /"})
		check(t, "the log", s.Log(), "")
	})
}

func TestAMessageWithoutAReceiverIsCountedAndLogged(t *testing.T) {
	answering.run(t, func(t *testing.T, s *tactustest.Server, _ *game) {
		s.ActorSystem().Root.Send(s.Worlds()[0].PID, &testpb.Alarm{})
		s.ActorSystem().Root.Send(s.Worlds()[0].PID, time.Second)
		s.AdvanceTicks(1)
		checkHolds(t, s.Log(), "world.Receive", "tactus.test.v1.Alarm", "not protobuf", "time.Duration")
		check(t, "the count", s.Stats().Dropped["unknown_message"], 2)
	})
}

func TestAMessageToNobodyIsLoggedWithItsAddress(t *testing.T) {
	answering.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		g.inUpdate(s, func() { g.Send(world.Address{Kind: "arena", Key: "9"}, &testpb.Note{}) })
		checkHolds(t, s.Log(), "arena/9")
		check(t, "that the log speaks of Proto.Actor's own message", strings.Contains(s.Log(), "DeadLetterResponse"), false)
	})
}
