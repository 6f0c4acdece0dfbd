package service_test

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// reception answers a command with its own key and the sender's name.
func reception(s *service.Service) {
	service.HandleRequest(s, func(_ context.Context, from session.Identity, _ *command) (*note, error) {
		return &note{Text: s.Key() + " " + from.Name + from.Attributes["role"]}, nil
	})
}

func TestAPacketGoesToItsSendersServiceWithTheVerifiedIdentity(t *testing.T) {
	r := &rig{desk: reception}
	r.login = func(_ context.Context, login session.Login) (session.Identity, error) {
		return session.Identity{ID: "id-" + login.Guest.Name, Name: "Verified", Attributes: map[string]string{"role": " admin"}}, nil
	}
	r.run(t, func(t *testing.T) {
		for id, p := range map[string]*tactustest.Player{"id-ann": r.connect("ann"), "id-bob": r.Join("room", "bob")} {
			answer, err := tactustest.Request[*note](p, &command{Name: "id-eve"})
			if want := id + " Verified admin"; answer.GetText() != want {
				t.Errorf("got %v and %v, want %q", answer, err, want)
			}
		}
		r.expectServices(2)
	})
}

func TestKeyPicksTheServiceOrRefuses(t *testing.T) {
	r := &rig{desk: reception, allowPanics: true}
	r.deskConfig.Key = func(from session.Identity, packet proto.Message) (string, error) {
		switch packet.(*command).GetName() {
		case "closed":
			return "", service.Refuse("That guild is closed")
		case "broken":
			panic("secret trouble")
		}
		return byName(from, packet)
	}
	r.run(t, func(t *testing.T) {
		ann := r.connect("Ann")
		_, err := tactustest.Request[*note](ann, &command{Name: "closed"})
		expectRefusal(t, err, session.Refused, "That guild is closed")
		_, err = tactustest.Request[*note](ann, &command{Name: "broken"})
		expectRefusal(t, err, session.Internal, "Something went wrong")
		_, err = tactustest.Request[*note](ann, &command{Name: strings.Repeat("x", 257)})
		expectRefusal(t, err, session.Refused, "Key too large: 257 bytes")
		r.expectServices(0)
		r.expectLog("Key function failed", "secret trouble")
		if answer, err := tactustest.Request[*note](ann, &command{Name: "a/b c"}); answer.GetText() != "a/b c Ann" {
			t.Errorf("got %v and %v", answer, err)
		}
	})
}

func TestOnlyRefusalsReachThePlayer(t *testing.T) {
	r := &rig{allowPanics: true}
	r.desk = func(s *service.Service) {
		service.HandleRequest(s, func(ctx context.Context, _ session.Identity, c *command) (proto.Message, error) {
			switch c.GetName() {
			case "refuse":
				return nil, errors.Join(errors.New("secret"), service.Refuse("Not enough gold"))
			case "fail":
				return nil, errors.New("the secret database is down")
			case "hidden":
				return &testpb.Body{Plan: "secret"}, nil
			case "astray":
				return service.Ask[*note](ctx, s, world.Address{Kind: "room", Key: "secret"}, c)
			}
			return nil, nil
		})
		service.Handle(s, func(context.Context, session.Identity, *item) error { return service.Refuse("Not that") })
		service.ReceiveQuestion(s, func(_ context.Context, a *alarm) (*alarm, error) { r.note("reached"); return a, nil })
	}
	r.run(t, func(t *testing.T) {
		ann := r.Join("room", "Ann")
		for _, c := range []struct {
			request proto.Message
			code    session.Code
		}{
			{&command{Name: "refuse"}, session.Refused},
			{&command{Name: "fail"}, session.Internal},
			{&command{Name: "hidden"}, session.Internal},
			{&command{Name: "nil"}, session.Internal},
			{&command{Name: "astray"}, session.UnknownWorld},
			{new(item), session.Unhandled},  // its handler gives no answer
			{new(alarm), session.Unhandled}, // it is for actors only
		} {
			_, err := tactustest.Request[*note](ann, c.request)
			if expectRefusal(t, err, c.code, ""); err != nil && strings.Contains(err.Error(), "secret") {
				t.Errorf("the player was told %q", err)
			}
		}
		r.expectLog("the secret database is down")

		ann.OnRefusal(func(cause *session.Error) { r.note("%s", cause.Reason) })
		must(t, errors.Join(ann.Send(new(alarm)), ann.Send(new(item))))
		r.Settle()
		r.expect("Not that")
	})
}

func TestASlowSellEndsBeforeAQuickBuyBeginsInAnotherActor(t *testing.T) {
	r := new(rig)
	r.desk = func(s *service.Service) {
		service.Handle(s, func(context.Context, session.Identity, *command) error {
			r.note("sell begins")
			time.Sleep(time.Second)
			r.note("sell ends")
			return nil
		})
	}
	r.room = func(w *world.World) {
		world.Handle(w, func(*world.Player, *item) error { r.note("buy"); return nil })
		w.RunHandlersWith(func(*world.Player, protoreflect.MessageType, func() error) error { return world.ErrPutOff })
	}
	r.more = func(s *tactus.Server) {
		s.AddService("post", func(s *service.Service) {
			service.Handle(s, func(context.Context, session.Identity, *note) error { r.note("write"); return nil })
		}, service.Config{})
	}
	r.run(t, func(t *testing.T) {
		ann := r.Join("room", "Ann")
		var want []string
		for range 20 { // more than the session's credits
			must(t, errors.Join(ann.Send(new(command)), ann.Send(new(item)), ann.Send(new(command)), ann.Send(new(note))))
			want = append(want, "sell begins", "sell ends", "buy", "sell begins", "sell ends", "write")
		}
		r.Advance(45 * time.Second)
		r.expect(want...)
	})
}

func TestAtTheDeadlineTheClientIsToldAndTheNextPacketWaitsForTheHandler(t *testing.T) {
	r := &rig{deskConfig: service.Config{Timeout: 2 * time.Second}}
	r.desk = func(s *service.Service) {
		service.HandleRequest(s, func(ctx context.Context, _ session.Identity, _ *command) (*note, error) {
			<-ctx.Done()
			r.note("cancelled")
			time.Sleep(3 * time.Second)
			r.note("returned")
			return new(note), nil
		})
	}
	r.room = func(w *world.World) { world.Handle(w, func(*world.Player, *item) error { r.note("next"); return nil }) }
	r.run(t, func(t *testing.T) {
		ann, start := r.Join("room", "Ann"), time.Now()
		_, err := tactustest.Request[*note](ann, new(command))
		expectRefusal(t, err, session.Timeout, "took too long")
		if took := time.Since(start).Round(100 * time.Millisecond); took != 2*time.Second {
			t.Errorf("the client was told after %v", took)
		}
		must(t, ann.Send(new(item)))
		r.Advance(2 * time.Second)
		r.expect("cancelled")
		r.Advance(2 * time.Second)
		r.expect("returned", "next")

		ann.OnRefusal(func(cause *session.Error) { r.note("%s", cause.Code) })
		must(t, ann.Send(new(command)))
		r.Advance(6 * time.Second)
		r.expect("cancelled", "timeout", "returned")
	})
}

func TestAPacketWhoseDeadlinePassesInTheMailboxIsNotHandled(t *testing.T) {
	r := &rig{deskConfig: service.Config{Timeout: time.Second, Key: byName}}
	r.desk = func(s *service.Service) {
		r.lively(s)
		service.HandleRequest(s, func(context.Context, session.Identity, *command) (*note, error) {
			r.note("handled")
			return new(note), nil
		})
	}
	r.run(t, func(t *testing.T) {
		ann := r.connect("Ann")
		r.send(desk, &note{Text: "slow", Number: 3})
		_, err := tactustest.Request[*note](ann, &command{Name: desk.Key})
		expectRefusal(t, err, session.Timeout, "")
		r.Advance(3 * time.Second)
		_, err = tactustest.Request[*note](ann, &command{Name: desk.Key})
		must(t, err)
		r.expect("start main", "slow", "handled")
	})
}

func TestClientsCanStartOnlySoManyServices(t *testing.T) {
	r := &rig{desk: reception, deskConfig: service.Config{Key: byName, MaxPerPlayer: 3, MaxServices: 5, IdleTimeout: 5 * time.Second}}
	r.run(t, func(t *testing.T) {
		ann, bob := r.connect("Ann"), r.connect("Bob")
		visit := func(p *tactustest.Player, keys ...int) (err error) {
			for _, key := range keys {
				must(t, err)
				_, err = tactustest.Request[*note](p, &command{Name: strconv.Itoa(key)})
			}
			return err
		}
		expectRefusal(t, visit(ann, 1, 2, 3, 1, 4), session.Busy, "too many different things")
		expectRefusal(t, visit(bob, 1, 2, 3, 4, 5, 6), session.Busy, "too busy")
		must(t, visit(ann, 4, 5))
		r.Advance(6 * time.Second)
		r.expectServices(0)
		must(t, visit(ann, 6, 7, 8))
	})
}
