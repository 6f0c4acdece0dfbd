package server_test

import (
	"context"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
)

const shuttingDown = "Server shutting down"

// after makes a call on another goroutine, once d has passed.
func after(d time.Duration, call func() error) <-chan error {
	result := make(chan error, 1)
	time.AfterFunc(d, func() { result <- call() })
	return result
}

func TestRule8ShutdownEndsJoinsFirst(t *testing.T) {
	play(t, script{world: oneStanding}, func(t *testing.T, s *stage) {
		ann := s.connect("Ann")
		s.stall(2 * time.Second)
		joined := after(time.Second, func() error {
			defer s.add("answered")
			return ann.Client.Join(t.Context(), session.Target{Kind: "arena"})
		})
		must(t, s.Shutdown())
		expectCause(t, <-joined, session.Shutdown, shuttingDown)
		expectEvents(t, s.seen(""), "start", "answered", "stop, final: true")
	})
}

func TestRule8ShutdownLetsTheCurrentTickFinishAndRunsNoOther(t *testing.T) {
	play(t, script{world: oneStanding, update: func(g *game) { g.add("tick %d finished", g.Tick()) }}, func(t *testing.T, s *stage) {
		s.stall(29 * time.Second)
		must(t, s.Shutdown())
		s.Advance(time.Second)
		expectEvents(t, s.seen(""), "start", "tick 1 finished", "stop, final: true")
	})
}

func TestRule8ShutdownRunsStopWithSocketsOpenThenDrainsHandlersThenTellsEveryClient(t *testing.T) {
	playOnEachTransport(t, script{note: echo, stop: func(g *game) {
		g.Broadcast(&testpb.Note{Text: "from Stop"})
		time.Sleep(time.Second)
	}}, func(t *testing.T, s *stage) {
		ann, idle := s.Join("arena", "Ann"), s.connect("Idle")
		client.Handle(ann.Client, func(note *testpb.Note) {
			if note.Text == "from Stop" {
				sendNotes(t, ann, 20)
			}
		})
		must(t, s.Shutdown())

		want := append(append([]string{"stop, final: true"}, notesUpTo(20)...), "leave Ann: shutdown")
		expectEvents(t, s.seen("stop", "note", "leave"), want...)
		expect(t, "packets from Stop and the handlers", len(tactustest.Received[*testpb.Note](ann)), 21)
		expectCause(t, ann.Err(), session.Shutdown, shuttingDown)
		expectCause(t, idle.Err(), session.Shutdown, shuttingDown)
		s.expectGauges(0, 0, 0)
	})
}

func TestRule8ShutdownHandlesPacketsThatWerePutOff(t *testing.T) {
	play(t, script{declare: withRunner(putOffAll)}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		s.stall(time.Second)
		sendNotes(t, ann, 5)
		s.Advance(period)
		must(t, s.Shutdown())
		expectEvents(t, s.seen("note"), notesUpTo(5)...)
	})
}

func TestRule8ShutdownEndsListeningAndWaitsLittleForAClientThatDoesNotRead(t *testing.T) {
	playOnEachTransport(t, script{}, func(t *testing.T, s *stage) {
		s.seat("Deaf")
		late := after(time.Second, func() error {
			_, err := client.Connect(context.Background(), tactustest.Addr, client.Config{Transport: s.transport, Network: s.Network(tactustest.Link{})})
			return err
		})
		began := time.Now()
		must(t, s.Shutdown())
		expectBetween(t, "the time taken", time.Since(began), time.Second, 5*time.Second)
		expectError(t, <-late, "cannot connect")
	})
}

func TestRule9StuckAtShutdownLogsTheStackRunsTheHookAndFails(t *testing.T) {
	for setting, timeout := range map[time.Duration]time.Duration{0: 30 * time.Second, 3 * time.Second: 3 * time.Second} {
		play(t, script{
			kit:     tactustest.Config{Server: tactus.Config{ShutdownTimeout: setting}},
			declare: func(g *game) { g.OnForcedStop(func() { g.add("forced stop") }) },
			world:   twoOfOneSeat,
		}, func(t *testing.T, s *stage) {
			ann, bob := s.Join("arena", "Ann"), s.Join("arena", "Bob")
			ann.SetFrameRate(1)
			bob.SetFrameRate(1)
			s.inTick(waitForAMinute)
			began := time.Now()
			expectError(t, s.Shutdown(), "arena/1 did not stop within "+timeout.String())

			expectBetween(t, "the time taken", time.Since(began), timeout, timeout+time.Second)
			s.expectLogged("stuck", "level=ERROR", "arena/1", "waitForAMinute")
			expectCause(t, ann.Err(), session.Shutdown, shuttingDown)
			expectCause(t, bob.Err(), session.Shutdown, shuttingDown)
			s.Advance(time.Minute)
			expectEvents(t, s.seen("stop", "leave", "forced", "unstuck"), "stop, final: true", "leave Bob: shutdown", "forced stop", "unstuck")
		})
	}
}

func waitForAMinute(g *game) {
	time.Sleep(time.Minute)
	g.add("unstuck")
}

func TestRule9StuckAtShutdownGoesOnWhenTheHookFailsToo(t *testing.T) {
	for name, hook := range map[string]func(*game){"stuck": waitForAMinute, "panic": func(*game) { panic("boom") }} {
		t.Run(name, func(t *testing.T) {
			play(t, script{
				kit:     tactustest.Config{AllowPanics: true, Server: tactus.Config{ShutdownTimeout: time.Second}},
				declare: func(g *game) { g.OnForcedStop(func() { hook(g) }) },
			}, func(t *testing.T, s *stage) {
				ann := s.Join("arena", "Ann")
				s.inTick(waitForAMinute)
				expectError(t, s.Shutdown(), "did not stop")
				expectCause(t, ann.Err(), session.Shutdown, shuttingDown)
				expectEvents(t, s.seen("unstuck"))
				ann.SetFrameRate(0)
				s.Advance(time.Minute)
			})
		})
	}
}
