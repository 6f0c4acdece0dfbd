package service_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

var nowhere = world.Address{Kind: "room", Key: "nowhere"}

// inquisitive is a room that answers commands, and notes what becomes of its own questions.
func (r *rig) inquisitive(w *world.World) {
	world.ReceiveQuestion(w, func(c *command) (*note, error) {
		if c.GetName() == "refuse" {
			return nil, world.Refuse("No")
		}
		return &note{Text: w.Address().String() + " to " + w.Sender().String()}, nil
	})
	answered := func(answer *note, err error) {
		if refusal, ok := errors.AsType[*session.Error](err); ok {
			r.note("%s", refusal.Code)
		} else {
			r.note("%s", answer.GetText())
		}
	}
	world.OnAnswer(w, func(_ *command, answer *note, err error) error { answered(answer, err); return nil })
	world.OnAnswer(w, func(_, answer *note, err error) error { answered(answer, err); return nil })
}

func TestWorldsAndServicesSendToEachOtherInOrder(t *testing.T) {
	r := new(rig)
	r.desk = func(s *service.Service) {
		service.Receive(s, func(_ context.Context, n *note) error {
			s.Send(s.Sender(), n)
			n.Text = "changed afterwards"
			return nil
		})
	}
	r.room = func(w *world.World) {
		world.Receive(w, func(n *note) error { r.note("%s from %s", n.GetText(), w.Sender()); return nil })
	}
	r.run(t, func(*testing.T) {
		r.in(room1, func(w *world.World) { w.Send(desk, &note{Text: "a"}); w.Send(desk, &note{Text: "b"}) })
		r.expect("a from desk/main", "b from desk/main")
		r.in(room1, func(w *world.World) { w.Send(nowhere, new(note)); w.Send(desk, new(item)) })
		r.expectLog("an address where nobody is", "declare one with service.Receive")
	})
}

func TestAWorldHearsOnceOfEachQuestion(t *testing.T) {
	r := new(rig)
	r.desk, r.room = r.lively, r.inquisitive
	r.run(t, func(*testing.T) {
		for _, c := range []struct {
			to       world.Address
			question proto.Message
			want     []string
		}{
			{desk, &note{Text: "quick"}, []string{"start main", "quick", "quick"}},
			{desk, &note{Text: "slow", Number: 2}, []string{"timeout", "slow"}},
			{desk, new(command), []string{"unhandled"}},
			{room2, new(command), []string{"room/2 to room/1"}},
			{room2, &command{Name: "refuse"}, []string{"refused"}},
			{nowhere, new(command), []string{"unknown_world"}},
		} {
			r.in(room1, func(w *world.World) { w.Ask(c.to, c.question, time.Second) })
			r.Advance(3 * time.Second)
			r.expect(c.want...)
		}
		r.in(room1, func(w *world.World) { w.Cancel(w.Ask(room2, new(command), time.Second)) })
		r.Advance(3 * time.Second)
		r.expect()
	})
}

func TestAQuestionThatIsPendingAcrossARestoreTimesOut(t *testing.T) {
	r := new(rig).saved()
	r.desk, r.room = r.lively, r.inquisitive
	r.run(t, func(*testing.T) {
		r.in(room1, func(w *world.World) { w.Ask(desk, &note{Text: "slow", Number: 2}, 10*time.Second) })
		r.restart()
		r.Advance(9 * time.Second)
		r.expect("start main", "slow", "stop main")
		r.Advance(time.Minute)
		r.expect("timeout")
	})
}

func TestAServiceAsksWorldsAndServices(t *testing.T) {
	r := &rig{deskConfig: service.Config{Timeout: time.Second}}
	r.room = r.inquisitive
	r.desk = func(s *service.Service) {
		service.ReceiveQuestion(s, func(ctx context.Context, n *note) (*note, error) {
			switch n.GetText() {
			case "world":
				return service.Ask[*note](ctx, s, room1, new(command))
			case "refusing world":
				return service.Ask[*note](ctx, s, room1, &command{Name: "refuse"})
			case "wrong answer":
				_, err := service.Ask[*item](ctx, s, room1, new(command))
				return nil, err
			case "new world":
				at, err := s.OpenWorld(ctx, session.Target{Kind: "room", New: true})
				return &note{Text: at.Key}, err
			case "itself":
				return service.Ask[*note](ctx, s, desk, n)
			}
			return service.Ask[*note](ctx, s, world.Address{Kind: "post", Key: "a"}, n)
		})
	}
	r.more = func(s *tactus.Server) { s.AddService("post", r.lively, service.Config{}) }
	r.run(t, func(t *testing.T) {
		for question, want := range map[string]string{"world": "room/1 to desk/main", "service": "service"} {
			if answer, err := ask[*note](r.Server, desk, &note{Text: question}); answer.GetText() != want {
				t.Errorf("got %v and %v, want %q", answer, err, want)
			}
		}
		if opened, err := ask[*note](r.Server, desk, &note{Text: "new world"}); err != nil || r.Worlds()[2].Address.Key != opened.GetText() {
			t.Errorf("got %v and %v", opened, err)
		}
		_, err := ask[*note](r.Server, desk, &note{Text: "refusing world"})
		expectRefusal(t, err, session.Refused, "No")
		for _, question := range []*note{{Text: "wrong answer"}, {Text: "itself"}, {Text: "slow", Number: 2}} {
			_, err = ask[*note](r.Server, desk, question)
			expectRefusal(t, err, session.Internal, "")
			r.Advance(5 * time.Second) // so that the next is logged too
		}
		r.expectLog("is a tactus.test.v1.Note, not a tactus.test.v1.Item", "cannot ask itself", "ask post/a: context deadline exceeded")
	})
}

func TestTheServerOpensAndAsksAWorld(t *testing.T) {
	r := new(rig)
	r.room = r.inquisitive
	r.run(t, func(t *testing.T) {
		target := session.Target{Kind: "room", Labels: map[string]string{"map": "cave"}}
		cave := r.open(target)
		if again := r.open(target); again != cave || cave == room1 {
			t.Errorf("opened %v and then %v", cave, again)
		}
		if answer, err := ask[*note](r.Server, cave, new(command)); answer.GetText() != cave.String()+" to /" {
			t.Errorf("got %v and %v", answer, err)
		}
		_, err := r.OpenWorld(t.Context(), session.Target{Kind: "attic"})
		expectRefusal(t, err, session.UnknownWorld, "attic")
	})
	if _, err := tactus.Ask[*note](t.Context(), tactus.New(tactus.Config{}), desk, new(note)); err == nil {
		t.Error("a server that is not running answered")
	}
}

func TestAMessageFindsAPlayerInAnyWorldOrNone(t *testing.T) {
	r := &rig{allowPanics: true}
	r.desk = func(s *service.Service) {
		service.HandleRequest(s, func(_ context.Context, from session.Identity, c *command) (*command, error) {
			if s.Send(world.Client(from.ID), &note{Text: "service"}); c.GetName() == "hidden" {
				s.Send(world.Client(from.ID), new(testpb.Body))
			}
			return c, nil
		})
	}
	r.run(t, func(t *testing.T) {
		for _, p := range []*tactustest.Player{r.connect("Ann"), r.Join("room", "Bob")} {
			to := world.Client(p.Identity().ID)
			r.send(to, &note{Text: "server"})
			r.in(room2, func(w *world.World) { w.Send(to, &note{Text: "world"}) })
			r.in(room2, func(w *world.World) { w.Send(to, new(testpb.Body)) })
			r.in(room2, func(w *world.World) { w.Send(world.Topic("news"), new(testpb.Body)) })
			_, err := tactustest.Request[*command](p, &command{Name: "hidden"})
			expectRefusal(t, err, session.Internal, "")
			if expectNotes(t, p, "server", "world", "service"); tactustest.Received[*testpb.Body](p) != nil {
				t.Error("a message with hidden fields reached the client")
			}
		}
		if r.expectLog("would reveal the hidden field tactus.test.v1.Body.hand"); r.Stats().FailedHandlers != 6 {
			t.Errorf("%d sends failed, want 6", r.Stats().FailedHandlers)
		}
	})
}
