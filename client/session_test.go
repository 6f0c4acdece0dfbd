package client_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func TestEveryCallGivesTheReasonForTheEnd(t *testing.T) {
	for _, end := range []struct {
		code   session.Code
		reason string
		cause  func(*scene)
	}{
		{session.Kicked, "No cheating", func(s *scene) {
			s.yard.onCommand = func(p *world.Player, _ *testpb.Command) { p.Kick("No cheating") }
			_ = s.ann.Send(&testpb.Command{})
		}},
		{session.Shutdown, "Server shutting down", func(s *scene) { _ = s.Shutdown() }},
		{session.Lost, "Connection lost", func(s *scene) { s.ann.SetLink(tactustest.Link{Down: true}) }},
		{session.Closed, "The client closed", func(s *scene) { s.ann.Close() }},
	} {
		for _, transport := range []client.Transport{client.QUIC, client.WebTransport, client.WebSocket} {
			t.Run(fmt.Sprint(end.code, "/", transport), func(t *testing.T) {
				play(t, setting{transport: transport, world: world.Config{TickRate: 10}}, func(t *testing.T, s *scene) {
					s.ann.SetFrameRate(0)
					s.yard.w.Broadcast(&testpb.Note{Text: "last words"})
					s.Advance(tick)
					end.cause(s)
					must(t, s.Await(func(context.Context) error {
						<-s.ann.Done()
						return nil
					}))
					for _, err := range []error{s.ann.Update(), s.ann.Err(), s.ann.Send(&testpb.Note{}), s.Await(s.ann.Flush), s.ann.Join(session.Target{Kind: "yard"})} {
						wantCause(t, err, end.code, end.reason)
					}
					if len(tactustest.Received[*testpb.Note](s.ann)) != 1 {
						t.Error("a packet from before the end was not passed on")
					}
				})
			})
		}
	}
}

func TestFlushWaitsForTheAnswersAndCloseForThePackets(t *testing.T) {
	play(t, setting{link: tactustest.Link{Latency: 40 * time.Millisecond, Loss: 0.1, Reorder: 0.1}}, func(t *testing.T, s *scene) {
		const count = 300
		for i := range uint32(count) {
			must(t, s.ann.Send(&testpb.Note{Number: i}))
		}
		must(t, s.Await(s.ann.Flush))
		must(t, s.ann.Update())
		notes := tactustest.Received[*testpb.Note](s.ann)
		for i := range count {
			if i >= len(notes) || notes[i].Number != uint32(i) {
				t.Fatalf("answer %d of %d is missing", i, len(notes))
			}
		}

		commands := 0
		s.yard.onCommand = func(*world.Player, *testpb.Command) { commands++ }
		for range count {
			must(t, s.ann.Send(&testpb.Command{Name: "bye"}))
		}
		s.ann.Close()
		s.Until("the player has left", func() bool { return s.yard.w.PlayerCount() == 0 })
		if commands != count {
			t.Errorf("%d of %d packets sent before Close were handled", commands, count)
		}
	})
}

func TestAMistakenSendIsAnErrorAndTheSessionGoesOn(t *testing.T) {
	play(t, setting{}, func(t *testing.T, s *scene) {
		for want, err := range map[string]error{
			"the packet is nil":           s.ann.Send(nil),
			"Packet too large":            s.ann.SendUnreliable(&testpb.Note{Text: strings.Repeat("a", 1<<20)}),
			`takes "tactus.test.v1.Move"`: s.ann.SendInput(&testpb.Note{}),
			`the input is a ""`:           s.ann.SendInput(nil),
		} {
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		for _, size := range []int{10, 5000} { // in a datagram, and too large for one
			must(t, s.ann.SendUnreliable(&testpb.Note{Text: strings.Repeat("a", size)}))
			s.Advance(100 * time.Millisecond)
		}
		if notes := tactustest.Received[*testpb.Note](s.ann); len(notes) != 2 {
			t.Errorf("%d of 2 unreliable packets were answered", len(notes))
		}
	})
}

func TestATableOfTheWrongTypeNamesBothTypes(t *testing.T) {
	play(t, setting{}, func(t *testing.T, s *scene) {
		client.NewTable[*testpb.Note](s.ann.Client, "score")
		for range 2 {
			wantCause(t, s.ann.Update(), session.ProtocolError, `"score" holds tactus.test.v1.Score, but the client declared it with tactus.test.v1.Note`)
		}
	})
}

func TestStateNeedsNoUpdate(t *testing.T) {
	play(t, setting{}, func(t *testing.T, s *scene) {
		s.ann.SetFrameRate(0)
		s.annOnServer().Hp = 7
		s.AdvanceTicks(3)
		state, err := s.ann.State()
		must(t, err)
		id, mine := s.bodies.MyID(), s.bodies.Mine()
		if !proto.Equal(state["bodies"][id], &testpb.Body{Name: "Ann", Hand: "ace", Hp: 7}) || len(state["score"]) != 1 || mine.Hp != 0 {
			t.Errorf("the state is %v, and the table has %v", state, mine)
		}
	})
}

func TestStatsCountAndPingFollowsTheLink(t *testing.T) {
	play(t, setting{link: tactustest.Link{Latency: 75 * time.Millisecond}}, func(t *testing.T, s *scene) {
		s.yard.runTarget()
		s.ann.SampleInputs(func() proto.Message { return &testpb.Move{} })
		s.Advance(3 * time.Second)
		before := s.ann.Stats()
		s.Advance(time.Second)
		now := s.ann.Stats()
		if now.Snapshots-before.Snapshots != 60 || now.Tick-before.Tick != 60 || now.Inputs-before.Inputs != 60 ||
			now.BytesSent <= before.BytesSent || now.BytesReceived <= before.BytesReceived ||
			now.PendingInputs < 9 || now.PendingInputs > 12 || time.Since(now.LastSnapshot) > tick {
			t.Errorf("a second took the figures from %+v to %+v", before, now)
		}
		s.ann.SetLink(tactustest.Link{Latency: 20 * time.Millisecond})
		s.Advance(7 * time.Second)
		if later := s.ann.Stats().RTT; (now.RTT-150*time.Millisecond).Abs() > 3*time.Millisecond || (later-40*time.Millisecond).Abs() > 3*time.Millisecond {
			t.Errorf("round trips of 150 and 40 ms were measured as %v and %v", now.RTT, later)
		}
	})
}

func TestRunEndsWithItsContext(t *testing.T) {
	play(t, setting{}, func(t *testing.T, s *scene) {
		s.ann.SetFrameRate(0)
		frames := 0
		err := s.Await(func(ctx context.Context) error {
			ctx, cancel := context.WithTimeout(ctx, time.Second-time.Millisecond)
			defer cancel()
			return s.ann.Run(ctx, func() { frames++ })
		})
		if !errors.Is(err, context.DeadlineExceeded) || frames != 60 {
			t.Errorf("it ran %d frames and gave %v", frames, err)
		}
	})
}

func TestASnapshotOfManyDatagramsIsAcknowledgedWhole(t *testing.T) {
	config := world.Config{SnapshotRate: 8, Bandwidth: 1 << 20}
	play(t, setting{world: config}, func(t *testing.T, s *scene) {
		const count, size = 45, 900
		for range count {
			s.yard.bodies.Spawn(&testpb.Body{})
		}
		s.Settle()
		before := s.ann.Stats().BytesReceived
		for _, body := range s.yard.bodies.All() {
			body.Cargo = make([]byte, size)
		}
		s.Advance(time.Second)
		if got := s.ann.Stats().BytesReceived - before; got < count*size || got > count*size*11/10 {
			t.Errorf("a change of %d bytes took %d", count*size, got)
		}
	})
}
