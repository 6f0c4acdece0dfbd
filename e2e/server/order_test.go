package server_test

import (
	"errors"
	"testing"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

var badLink = tactustest.Link{Latency: 30 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.1, Reorder: 0.1, Duplicate: 0.1}

// withRunner declares a runner that gets each packet's type and its handling.
func withRunner(runner func(g *game, packet protoreflect.MessageType, handle func() error) error) func(*game) {
	return func(g *game) {
		g.RunHandlersWith(func(_ *world.Player, packet protoreflect.MessageType, handle func() error) error {
			return runner(g, packet, handle)
		})
	}
}

func putOffAll(*game, protoreflect.MessageType, func() error) error { return world.ErrPutOff }

func TestRule6OrderHoldsOnABadLink(t *testing.T) {
	playOnEachTransport(t, script{}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		ann.SetLink(badLink)
		for i := range 100 {
			must(t, ann.Send(&testpb.Note{Number: uint32(i + 1)}))
			s.Advance(5 * time.Millisecond)
		}
		s.Settle()
		expectEvents(t, s.seen("note"), notesUpTo(100)...)
	})
}

func TestRule6OrderHoldsWhenPacketsGoToDifferentWorlds(t *testing.T) {
	play(t, script{
		world: world.Config{Capacity: 1},
		note: func(g *game, _ *world.Player, note *testpb.Note) error {
			if note.Text == "sell" {
				g.End("Sold out")
				time.Sleep(time.Second)
			}
			g.add("done: %s", note.Text)
			return nil
		},
	}, func(t *testing.T, s *stage) {
		ann := s.seat("Ann")
		leave := wire.Control(&wirepb.Control{Message: &wirepb.Control_Leave{Leave: &wirepb.Leave{}}})
		ann.send(packet(&testpb.Note{Number: 1, Text: "sell"}), leave, joinArena(), packet(&testpb.Note{Number: 2, Text: "buy"}))
		ann.run(2 * time.Second)
		expectEvents(t, s.seen("start", "note", "done"), "start", "note 1", "done: sell", "start", "note 2", "done: buy")
	})
}

// A packet that never completed would keep its credit, and one that completed twice would wedge the session.
func TestRule6OrderEachPacketCompletesOnceHoweverItEnds(t *testing.T) {
	for name, end := range map[string]func(*game, protoreflect.MessageType, func() error) error{
		"return":  func(_ *game, _ protoreflect.MessageType, handle func() error) error { return handle() },
		"error":   func(*game, protoreflect.MessageType, func() error) error { return errors.New("no") },
		"panic":   func(*game, protoreflect.MessageType, func() error) error { panic("boom") },
		"dropped": func(*game, protoreflect.MessageType, func() error) error { return nil },
		"put off": putOffAll,
		"the world's end": func(g *game, _ protoreflect.MessageType, _ func() error) error {
			g.End("Over")
			return world.ErrPutOff
		},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, script{kit: allowPanics, declare: withRunner(end)}, func(t *testing.T, s *stage) {
				ann := s.connect("Ann")
				for range 3 {
					must(t, ann.Join(session.Target{Kind: "arena"}))
					sendNotes(t, ann, 100)
					must(t, s.Await(ann.Flush))
					must(t, ann.Leave())
				}
				expect(t, "leaves", len(s.seen("leave")), 3)
			})
		})
	}
}

func TestRule6OrderPacketsOnTheirWayToAWorldThatHasEndedComplete(t *testing.T) {
	play(t, script{leave: func(*game) { time.Sleep(time.Second) }}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		s.inTick(func(g *game) { g.End("Over") })
		sendNotes(t, ann, 100)
		must(t, ann.Join(session.Target{Kind: "arena"}))
		sendNotes(t, ann, 3)
		s.Settle()
		expectEvents(t, s.seen("note"), notesUpTo(3)...)
	})
}

func TestRule6OrderPacketsSentBeforeACloseAreHandledBeforeTheLeave(t *testing.T) {
	playOnEachTransport(t, script{declare: withRunner(putOffAll)}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		sendNotes(t, ann, 100)
		ann.Close()
		s.Advance(time.Second)
		expectEvents(t, s.seen("note", "leave"), append(notesUpTo(100), "leave Ann: closed")...)
	})
}

func TestAThousandPacketsInOneTickArriveInOrder(t *testing.T) {
	playOnEachTransport(t, script{}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		s.inTick(func(g *game) {
			for i := range uint32(1000) {
				g.player("Ann").Send(&testpb.Note{Number: i})
			}
		})
		s.Settle()
		must(t, ann.Err())
		notes := tactustest.Received[*testpb.Note](ann)
		expect(t, "packets", len(notes), 1000)
		for i, note := range notes {
			if note.Number != uint32(i) {
				t.Fatalf("packet %d came in place %d", note.Number, i)
			}
		}
	})
}

func TestAnOvertakenUnreliablePacketIsDropped(t *testing.T) {
	playOnEachTransport(t, script{}, func(t *testing.T, s *stage) {
		ann := s.seat("Ann")
		for _, n := range []uint32{1, 3, 2, 3, 4} {
			ann.sendUnreliable(wire.AppendUnreliablePacket(nil, uint64(n), packet(&testpb.Note{Number: n})))
		}
		ann.run(2 * period)
		expectEvents(t, s.seen("note"), "note 1", "note 3", "note 4")
		expect(t, "stale", s.Stats().Dropped["stale"], 2)
	})
}
