package server_test

import (
	"context"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// slowTicks makes long waits cheap.
var slowTicks = world.Config{Standing: 1, TickRate: 10, CheckpointInterval: time.Second}

func TestADroppedPlayerReturnsToItsSeatAndNoPacketIsLostOrRepeated(t *testing.T) {
	playOnEachTransport(t, script{world: slowTicks}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		told, bodies, g := diary(ann), bodiesOf(ann), s.game()
		var sent uint32
		talk := func(d time.Duration) {
			for range d / (50 * time.Millisecond) {
				sent++
				must(t, ann.Send(&testpb.Note{Number: sent}))
				g.Broadcast(&testpb.Note{Number: sent})
				s.Advance(50 * time.Millisecond)
			}
		}
		ann.SetLink(tactustest.Link{Latency: 100 * time.Millisecond}) // so that packets and receipts are on their way
		talk(1500 * time.Millisecond)
		ann.SetLink(linkDown)
		talk(12 * time.Second)
		expect(t, "away", g.player("Ann").Away(), true)
		g.bodies.Get(1).Hp = 5
		ann.SetLink(linkUp)
		talk(3 * time.Second)
		must(t, ann.SendInput(&testpb.Move{Dx: 7}))
		s.Settle()

		expectEvents(t, s.seen("note"), notesUpTo(int(sent))...)
		expectEvents(t, notesOf(ann), notesUpTo(int(sent))...)
		expectEvents(t, s.seen("join", "drop", "return", "leave"), "join Ann", "drop Ann", "return Ann")
		expectEvents(t, told.seen(""), "dropped: lost", "back, resumed: true", "view of arena")
		expectBody(t, bodies.First(), &testpb.Body{Name: "Ann", Hp: 5, X: 7})

		s.Advance(time.Minute)
		expectEvents(t, s.seen("leave"))
	})
}

func TestAClientGivesUpOnAConnectionAfterThreeSecondsOfSilence(t *testing.T) {
	playOnEachTransport(t, script{start: spawn(1), update: stampAll}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		s.cut(ann, 2900*time.Millisecond)
		expect(t, "connected", ann.Connected(), true)
		s.cut(ann, 200*time.Millisecond)
		expect(t, "connected", ann.Connected(), false)
		s.Advance(2 * time.Second)
		expect(t, "connected again", ann.Connected(), true)
	})
}

// doorbell notes when a client tries to connect.
type doorbell struct {
	client.Network
	rung chan time.Time
}

func (d doorbell) ListenUDP() (net.PacketConn, error) {
	d.rung <- time.Now()
	return d.Network.ListenUDP()
}

func (d doorbell) DialTCP(ctx context.Context, addr string) (net.Conn, error) {
	d.rung <- time.Now()
	return d.Network.DialTCP(ctx, addr)
}

func TestAttemptsAreJitteredAtMostTwoSecondsApartAndEndAfterAMinute(t *testing.T) {
	playOnEachTransport(t, script{}, func(t *testing.T, s *stage) {
		bell := doorbell{s.Network(linkUp), make(chan time.Time, 1000)}
		c, err := client.Connect(t.Context(), tactustest.Addr, client.Config{Transport: s.transport, Network: bell, NoLane: true})
		must(t, err)
		<-bell.rung
		s.Crash()
		<-c.Done()
		expectCause(t, c.Err(), session.Lost)

		var gaps []time.Duration
		first := <-bell.rung
		for last := first; len(bell.rung) > 0; {
			next := <-bell.rung
			gaps, last = append(gaps, next.Sub(last)), next
		}
		slices.Sort(gaps)
		expectBetween(t, "the time spent trying", time.Since(first), 59*time.Second, time.Minute)
		expectBetween(t, "attempts", len(gaps), 29, 61)
		expectBetween(t, "the longest gap", gaps[len(gaps)-1], time.Second, 2*time.Second)
		expectBetween(t, "different gaps", len(slices.Compact(gaps)), 25, 61)
	})
}

func TestASeatIsKeptForTheSetTimeAndALateClientStartsAfresh(t *testing.T) {
	playOnEachTransport(t, script{kit: withLimits(session.Limits{ResumeTimeout: 4 * time.Second}), world: slowTicks}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		told, id := diary(ann), ann.Identity().ID
		ann.SetLink(linkDown)
		unanswered := after(0, func() error { return ann.Flush(t.Context()) })
		s.Until("the drop", func() bool { return len(s.seen("drop")) > 0 })
		s.Advance(3900 * time.Millisecond)
		expectEvents(t, s.seen("leave"))
		s.Advance(200 * time.Millisecond)
		expectEvents(t, s.seen("leave"), "leave Ann: lost")
		s.expectNobodyLeft()

		ann.SetLink(linkUp)
		s.Advance(3 * time.Second)
		expectCause(t, <-unanswered, session.Lost, "a new one has begun")
		expectEvents(t, told.seen(""), "dropped: lost", "back, resumed: false", "left: lost")
		expect(t, "the id", ann.Identity().ID, id)
		must(t, ann.Join(session.Target{Kind: "arena"}))
	})
}

func TestEitherEndCanDoWithoutResume(t *testing.T) {
	play(t, script{kit: withLimits(session.Limits{ResumeTimeout: -1}), world: slowTicks}, func(t *testing.T, s *stage) {
		ann := s.joinAs(client.Config{Name: "Ann", ReconnectTimeout: -1})
		s.cut(ann, 9*time.Second)
		expectCause(t, ann.Err(), session.Lost)
		expectEvents(t, s.seen("drop", "leave"), "leave Ann: lost")
		s.expectNobodyLeft()
	})
}

func TestAnOverflowStartsANewSessionInTheSameSeat(t *testing.T) {
	for name, outage := range map[string]time.Duration{"while connected": 0, "while away": 10 * time.Second} {
		t.Run(name, func(t *testing.T) {
			playOnEachTransport(t, script{kit: smallQueue, world: slowTicks, note: echo}, func(t *testing.T, s *stage) {
				ann := s.Join("arena", "Ann")
				told := diary(ann)
				s.cut(ann, outage)
				for i := range uint32(30) {
					s.game().Broadcast(&testpb.Note{Number: i + 1, Text: strings.Repeat(kilobyte, 10)})
				}
				s.game().Broadcast(&testpb.Note{Number: 31}) // it would fit, after a gap
				s.Advance(5 * time.Second)
				expectEvents(t, told.seen("back", "view", "left"), "back, resumed: false", "view of arena")
				got := notesOf(ann)
				expectEvents(t, got, notesUpTo(len(got))...)

				sendNotes(t, ann, 1)
				s.Settle()
				expect(t, "notes", len(notesOf(ann)), len(got)+1)
				expectEvents(t, s.seen("join", "drop", "return", "leave"), "join Ann", "drop Ann", "return Ann")
			})
		})
	}
}

func savedSlowTicks() script {
	sc := script{world: slowTicks}
	sc.kit.Server.Store = store.NewMemory()
	return sc
}

func TestAfterACrashPlayersAreBackInTheirWorldAndThoseWhoStayAwayLeave(t *testing.T) {
	for _, transport := range []client.Transport{client.QUIC, client.WebTransport, client.WebSocket} {
		t.Run(string(transport), func(t *testing.T) {
			sc := savedSlowTicks()
			sc.kit.Transport, sc.world.Standing = transport, 0
			play(t, sc, func(t *testing.T, s *stage) {
				ann, bob := s.Join("arena", "Ann"), s.Join("arena", "Bob")
				told, bodies, key := diary(ann), bodiesOf(ann), keyOf(ann)
				must(t, ann.SendInput(&testpb.Move{Dx: 3}))
				s.Advance(2 * time.Second)
				s.Crash()
				bob.Close()
				s.events = nil
				s.Start()
				s.Advance(29 * time.Second)
				expectEvents(t, told.seen(""), "dropped: lost", "back, resumed: false", "view of arena")
				expect(t, "the world", keyOf(ann), key)
				expectEvents(t, s.seen("start", "join", "return", "leave"), "return Ann")
				expect(t, "drops", len(s.seen("drop")), 2)

				must(t, ann.SendInput(&testpb.Move{Dx: 4}))
				s.Advance(2 * time.Second)
				expectEvents(t, s.seen("leave"), "leave Bob: lost")
				mine := bodies.Mine()
				expectBody(t, mine, &testpb.Body{Name: "Ann", X: 7})
				s.expectNobodyLeft(ann)
			})
		})
	}
}

func TestAShutdownIsFinalThoughThePlayerMayConnectAgain(t *testing.T) {
	play(t, savedSlowTicks(), func(t *testing.T, s *stage) {
		ann := s.joinAs(guestAnn)
		must(t, s.Shutdown())
		s.Start()
		s.Advance(10 * time.Second)
		expectCause(t, ann.Err(), session.Shutdown, "Server shutting down")
		s.expectGauges(0, 1, 1)

		again := s.login(guestAnn)
		s.Settle()
		expect(t, "the world, without a join", keyOf(again), "1")
		expectEvents(t, s.seen("join", "return", "leave"), "join Ann", "return Ann")
	})
}

func TestAKickIsFinalEvenForAClientThatMissedIt(t *testing.T) {
	for name, outage := range map[string]time.Duration{"as the link fails": 0, "while away": 10 * time.Second} {
		t.Run(name, func(t *testing.T) {
			playOnEachTransport(t, script{world: slowTicks}, func(t *testing.T, s *stage) {
				ann := s.joinAs(guestAnn)
				ann.SetLink(linkDown)
				s.Advance(outage)
				s.inTick(func(g *game) { g.player("Ann").Kick("Cheating") })
				s.cut(ann, 10*time.Second)
				s.Advance(3 * time.Second)
				expectCause(t, ann.Err(), session.Kicked, "Cheating")

				again := s.joinAs(guestAnn)
				s.Advance(40 * time.Second)
				expectEvents(t, s.seen("join", "return", "leave"), "join Ann", "leave Ann: kicked", "join Ann")
				s.expectNobodyLeft(again)
			})
		})
	}
}

func TestClosingWhileReconnectingIsPromptAndLeavesNothingBehind(t *testing.T) {
	playOnEachTransport(t, script{world: slowTicks}, func(t *testing.T, s *stage) {
		running, actors := goleak.IgnoreCurrent(), s.actors()
		ann := s.Join("arena", "Ann")
		for range 3 {
			s.cut(ann, 4*time.Second)
			must(t, s.Await(ann.Flush))
		}
		ann.SetLink(linkDown)
		s.Advance(7 * time.Second)
		waiting, start := after(0, func() error { return ann.Flush(t.Context()) }), time.Now()
		ann.Close()
		expectBetween(t, "the time to close", time.Since(start), 0, period)
		expectCause(t, <-waiting, session.Closed)

		ann.SetLink(linkUp)
		s.Advance(45 * time.Second)
		expectEvents(t, s.seen("join", "leave"), "join Ann", "leave Ann: lost")
		s.expectNobodyLeft()
		expect(t, "actors", s.actors(), actors)
		goleak.VerifyNone(t, running)
	})
}
