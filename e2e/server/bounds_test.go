package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

var (
	overWebSocket = tactustest.Config{Transport: client.WebSocket} // it loses no unreliable message on the way
	smallQueue    = tactustest.Config{Server: tactus.Config{Limits: session.Limits{MaxQueuedBytes: 256 << 10}}}
	kilobyte      = strings.Repeat("k", 1000)
)

func TestCreditsStopTheReadingOfReliablePacketsAndLoseNone(t *testing.T) {
	const window = 256 << 10
	playOnEachTransport(t, script{}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		s.stall(time.Second)
		before := s.Stats().BytesReceived
		for i := range uint32(500) {
			must(t, ann.Send(&testpb.Note{Number: i + 1, Text: kilobyte}))
		}
		s.Advance(900 * time.Millisecond)
		expectBetween(t, "bytes read during the stall", s.Stats().BytesReceived-before, window, window+37_000)
		expect(t, "held frames", s.Stats().HeldFrames, 1)

		s.Settle()
		expectEvents(t, s.seen("note", "leave"), notesUpTo(500)...)
	})
}

func TestAClientThatWaitsForCreditsIsNotTakenForSilent(t *testing.T) {
	play(t, script{kit: overWebSocket}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		s.stall(12 * time.Second)
		sendNotes(t, ann, 50)
		s.Advance(13 * time.Second)
		must(t, ann.Err())
		expectEvents(t, s.seen("note"), notesUpTo(50)...)
	})
}

// flood sends unreliable notes, numbered from first to last.
func (p *puppet) flood(first, last uint32) {
	for n := first; n <= last; n++ {
		p.sendUnreliable(wire.AppendUnreliablePacket(nil, uint64(n), packet(&testpb.Note{Number: n})))
	}
}

func TestAFloodOfDatagramsIsCountedAndDroppedAndCostsNoOtherClient(t *testing.T) {
	play(t, script{kit: overWebSocket}, func(t *testing.T, s *stage) {
		ann, bob := s.seat("Ann"), s.seat("Bob")
		s.stall(time.Second)
		ann.flood(1, 1000)
		s.Advance(period)
		bob.flood(5000, 5000)
		s.Advance(time.Second)
		expect(t, "dropped", s.Stats().Dropped["datagram_flood"], 1000-256)

		ann.flood(6000, 6000)
		s.Advance(period)
		expectEvents(t, s.seen("note", "leave"), append(notesUpTo(256), "note 5000", "note 6000")...)
	})
}

func TestUnreliablePacketsThatArePutOffAreBounded(t *testing.T) {
	play(t, script{kit: overWebSocket, declare: withRunner(putOffAll)}, func(t *testing.T, s *stage) {
		s.seat("Ann").flood(1, 200)
		s.Advance(2 * period)
		expectEvents(t, s.seen("note"), notesUpTo(128)...)
		expect(t, "dropped", s.Stats().Dropped["datagram_flood"], 200-128)
	})
}

func TestAWorldsMailboxBoundsOtherActorsButNotPlayers(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		ann, pid := s.Join("arena", "Ann"), s.Worlds()[0].PID
		s.stall(time.Second)
		for range 5000 {
			s.ActorSystem().Root.Send(pid, &testpb.Alarm{})
		}
		dropped := int(s.Stats().Dropped["mailbox_full"])
		sendNotes(t, ann, 3)
		s.Advance(2 * time.Second)

		delivered := len(s.seen("alarm"))
		expectBetween(t, "delivered", delivered, 4090, 4096) // the kit's own visits may hold a few places
		expect(t, "dropped", dropped, 5000-delivered)
		expectEvents(t, s.seen("note"), notesUpTo(3)...)

		s.ActorSystem().Root.Send(pid, &testpb.Alarm{})
		s.Advance(period)
		expect(t, "delivered once there is room", len(s.seen("alarm")), delivered+1)
	})
}

func TestAClientThatFallsTooFarBehindOnReliablePacketsIsClosedAlone(t *testing.T) {
	kit := withLimits(session.Limits{MaxQueuedBytes: 256 << 10, ResumeTimeout: time.Second})
	playOnEachTransport(t, script{kit: kit}, func(t *testing.T, s *stage) {
		s.seat("Deaf")
		bob := s.Join("arena", "Bob")
		s.game().script.update = func(g *game) {
			if deaf := g.player("Deaf"); deaf != nil {
				deaf.Send(&testpb.Note{Text: strings.Repeat(kilobyte, 30)})
			}
		}
		s.Advance(time.Second)
		expect(t, "Deaf is away", s.game().player("Deaf").Away(), true)
		s.Advance(5 * time.Second)
		expectEvents(t, s.seen("leave"), "leave Deaf: lost")
		expect(t, "closes", fmt.Sprint(s.Stats().Closed), "map[overflow:1]")
		expect(t, "dropped ticks", s.Stats().DroppedTicks, 0)
		must(t, bob.Err())
	})
}

func TestAPacketLargerThanTheQueueDoesNotEndAHealthySession(t *testing.T) {
	play(t, script{kit: smallQueue}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		told := diary(ann)
		for i := range uint32(2) {
			s.game().Broadcast(&testpb.Note{Number: 2*i + 1, Text: strings.Repeat(kilobyte, 300)})
			s.game().Broadcast(&testpb.Note{Number: 2*i + 2})
			s.Settle()
		}
		expectEvents(t, notesOf(ann), notesUpTo(4)...)
		expectEvents(t, told.seen(""))
	})
}

func TestUnreliablePacketsForASlowClientAreCountedAndDropped(t *testing.T) {
	kit := smallQueue
	kit.Transport = client.WebSocket
	play(t, script{kit: kit, update: func(g *game) {
		for range 10 {
			g.BroadcastUnreliable(&testpb.Note{Text: kilobyte})
		}
	}}, func(t *testing.T, s *stage) {
		s.seat("Deaf")
		s.Advance(3 * time.Second)
		expectBetween(t, "dropped of 1,800", s.Stats().Dropped["slow_link"], 1000, 1800)
		expectEvents(t, s.seen("leave"))
	})
}

func TestDatagramsThatAnEndedWorldNeverTookCostTheirClientNothing(t *testing.T) {
	endAtZero := func(g *game, _ *world.Player, note *testpb.Note) error {
		if note.Number == 0 {
			g.End("Over")
		}
		return nil
	}
	sc := script{kit: overWebSocket, note: endAtZero}
	sc.kit.Server.Limits.PacketRate = 1 << 20
	play(t, sc, func(t *testing.T, s *stage) {
		ann, sent := s.seat("Ann"), uint64(0)
		notes := func(count int) (messages [][]byte) {
			for range count {
				sent++
				messages = append(messages, wire.AppendUnreliablePacket(nil, sent, packet(&testpb.Note{Number: 1})))
			}
			return messages
		}
		for range 300 { // in some of these, a datagram is routed just as its world stops
			ann.send(slices.Concat(notes(200), [][]byte{packet(new(testpb.Note))}, notes(200))...)
			ann.run(period)
			ann.send(joinArena())
			ann.run(period)
		}
		s.Advance(2 * period) // the world takes the last ack
		s.stall(time.Second)
		before := len(s.seen("note"))
		for range 3 {
			ann.send(notes(100)...)
			s.Advance(period)
		}
		s.Advance(2 * time.Second)
		expect(t, "packets that could wait", len(s.seen("note"))-before, 256)
	})
}
