package client_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
)

// record notes every event, and returns a function that checks those since its last call.
func (s *scene) record(t *testing.T) (want func(events ...string)) {
	var got []string
	note := func(words ...any) { got = append(got, fmt.Sprint(words...)) }
	s.ann.OnJoin(func(w client.World) { note("join ", w.Kind) })
	s.ann.OnLeave(func(cause *session.Error) { note("out: ", cause) })
	s.bodies.OnEnter(func(_ client.ID, b *testpb.Body) { note("enter ", b.Name) })
	s.bodies.OnChange(func(_ client.ID, before, after *testpb.Body) { note("change ", before.Hp, after.Hp) })
	s.bodies.OnLeave(func(_ client.ID, b *testpb.Body) { note("leave ", b.Name) })
	client.Handle(s.ann.Client, func(n *testpb.Note) { note("note ", n.Text) })
	return func(events ...string) {
		t.Helper()
		if !slices.Equal(got, events) {
			t.Errorf("the events were %q, want %q", got, events)
		}
		got = nil
	}
}

func TestEntitiesEnterAndChangeBeforePacketsAndLeaveAfter(t *testing.T) {
	play(t, setting{}, func(t *testing.T, s *scene) {
		doomed := s.yard.bodies.Spawn(&testpb.Body{Name: "doomed"})
		s.Settle()
		want := s.record(t)
		s.ann.SetFrameRate(0)

		s.yard.bodies.Despawn(doomed)
		s.yard.w.Broadcast(&testpb.Note{Text: "one"})
		s.yard.w.Broadcast(&testpb.Note{Text: "two"})
		s.yard.bodies.Get(s.yard.target).Hp = 5
		s.yard.bodies.Spawn(&testpb.Body{Name: "new"})
		s.Advance(time.Second)
		want()
		must(t, s.ann.Update())
		want("change 0 5", "enter new", "note one", "note two", "leave doomed")
		s.Settle()
		want()
	})
}

func TestAnEventSeesEveryTableUpToDateAndMayUnsetItself(t *testing.T) {
	play(t, setting{}, func(t *testing.T, s *scene) {
		score := client.NewTable[*testpb.Score](s.ann.Client, "score")
		var points []uint32
		s.bodies.OnEnter(func(client.ID, *testpb.Body) {
			points = append(points, score.First().GetPoints())
			s.bodies.OnEnter(nil)
		})
		s.ann.SetFrameRate(0)
		s.yard.score.Get().Points = 3
		s.yard.bodies.Spawn(&testpb.Body{})
		s.yard.bodies.Spawn(&testpb.Body{})
		s.Settle()
		if !slices.Equal(points, []uint32{3}) {
			t.Errorf("the function saw the scores %v", points)
		}
	})
}

func TestAChangeOfOwnerShowsAndHidesTheOwnersFields(t *testing.T) {
	play(t, setting{}, func(t *testing.T, s *scene) {
		id := s.yard.bodies.Spawn(&testpb.Body{Hand: "king"})
		for _, hand := range []string{"", "king", ""} {
			if s.yard.bodies.SetOwner(id, nil); hand != "" {
				s.yard.bodies.SetOwner(id, s.yard.w.Player(s.ann.Identity().ID))
			}
			s.Settle()
			if mine := s.bodies.Mine(); s.bodies.Get(id).Hand != hand || s.bodies.Owns(id) != (hand != "") || mine.Name != "Ann" {
				t.Errorf("it is %v, want the hand %q; the avatar is %v", s.bodies.Get(id), hand, mine)
			}
		}
	})
}

func TestLeavingEmptiesTheTablesAndJoiningFillsThem(t *testing.T) {
	for _, transport := range []client.Transport{client.QUIC, client.WebSocket} {
		link := tactustest.Link{Latency: 30 * time.Millisecond, Loss: 0.1, Reorder: 0.2}
		play(t, setting{link: link, transport: transport}, func(t *testing.T, s *scene) {
			s.Settle()
			want := s.record(t)
			for _, kind := range []string{"annex", "yard"} {
				must(t, s.ann.Leave())
				want("leave target", "leave Ann", "out: You left")
				if _, in := s.ann.World(); in || s.bodies.Len() != 0 || s.ann.SendInput(&testpb.Move{}) == nil {
					t.Error("the client is still in a world")
				}
				must(t, s.ann.Join(session.Target{Kind: kind}))
				want("join "+kind, "enter target", "enter Ann")
			}
			must(t, s.ann.SendInput(&testpb.Move{Dx: 1}))
			if s.Settle(); s.annOnServer().X == 0 {
				t.Error("the first input after the rejoin was not applied")
			}

			s.yard.w.End("Game over")
			s.Until("the client is out", func() bool { return s.bodies.Len() == 0 })
			if err := s.ann.Err(); err != nil {
				t.Errorf("the session ended with its world: %v", err)
			}
		})
	}
}

func TestTwoWorldsBetweenTwoFramesComeInOrder(t *testing.T) {
	play(t, setting{}, func(t *testing.T, s *scene) {
		want := s.record(t)
		s.ann.SetFrameRate(0)
		must(t, s.Await(func(ctx context.Context) error {
			c := s.ann.Client
			return errors.Join(c.Send(&testpb.Note{Text: "first"}), c.Leave(ctx),
				c.Join(ctx, session.Target{Kind: "annex"}), c.Send(&testpb.Note{Text: "second"}), c.Flush(ctx))
		}))
		must(t, s.ann.Update())
		want("note first", "leave target", "leave Ann", "out: You left", "join annex", "enter target", "enter Ann", "note second")
	})
}

func TestARefusedOrAbandonedJoinLeavesTheSessionOpen(t *testing.T) {
	play(t, setting{link: tactustest.Link{Latency: 50 * time.Millisecond}}, func(t *testing.T, s *scene) {
		banned, err := s.Connect(client.Config{Name: "Banned"})
		must(t, err)
		wantCause(t, banned.Join(session.Target{Kind: "yard"}), session.Refused, "Not you")
		wantCause(t, banned.Join(session.Target{Kind: "moon"}), session.UnknownWorld, "moon")
		must(t, banned.Err())

		bob, err := s.Connect(client.Config{Name: "Bob"})
		must(t, err)
		err = s.Await(func(ctx context.Context) error {
			ctx, cancel := context.WithTimeout(ctx, time.Millisecond)
			defer cancel()
			return bob.Client.Join(ctx, session.Target{Kind: "yard"})
		})
		s.Advance(time.Second)
		if _, in := bob.World(); in || !errors.Is(err, context.DeadlineExceeded) || s.yard.w.PlayerCount() != 1 {
			t.Errorf("after the error %v, the world has %d players", err, s.yard.w.PlayerCount())
		}
		must(t, bob.Join(session.Target{Kind: "yard"}))
	})
}
