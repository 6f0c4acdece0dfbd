package server_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
)

// within makes a call whose context ends after a while.
func (s *stage) within(d time.Duration, call func(context.Context) error) error {
	return s.Await(func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, d)
		defer cancel()
		return call(ctx)
	})
}

func buy(p *tactustest.Player) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := client.Request[*testpb.Item](ctx, p.Client, &testpb.Command{Name: "buy"})
		return err
	}
}

func joinOf(p *tactustest.Player) func(context.Context) error {
	return func(ctx context.Context) error { return p.Client.Join(ctx, session.Target{Kind: "arena"}) }
}

func expectWithdrawn(t *testing.T, err, cause error) {
	t.Helper()
	expectError(t, err, "was not sent, and had no effect")
	expect(t, "it is the cause, and withdrawn", [2]bool{errors.Is(err, cause), errors.Is(err, client.ErrWithdrawn)}, [2]bool{true, true})
}

func TestWhatTimesOutDuringAnOutageIsWithdrawn(t *testing.T) {
	playOnEachTransport(t, script{declare: takeCommands}, func(t *testing.T, s *stage) {
		ann, bob := s.Join("arena", "Ann"), s.connect("Bob")
		ann.SetLink(linkDown)
		bob.SetLink(linkDown)
		s.Advance(4 * time.Second)

		must(t, ann.Send(&testpb.Note{Number: 1}))
		list := func(ctx context.Context) error {
			_, err := ann.List(ctx, "arena", nil)
			return err
		}
		for _, call := range []func(context.Context) error{buy(ann), ann.Client.Leave, ann.Flush, list, joinOf(bob)} {
			expectWithdrawn(t, s.within(time.Second, call), context.DeadlineExceeded)
		}
		err := s.Await(func(context.Context) error { return buy(ann)(t.Context()) })
		expectCause(t, err, session.Timeout, "was not sent")
		must(t, ann.Send(&testpb.Note{Number: 2}))

		ann.SetLink(linkUp)
		bob.SetLink(linkUp)
		must(t, errors.Join(s.Await(ann.Flush), s.Await(bob.Flush)))
		expectEvents(t, s.seen("join", "leave", "command", "note"), "join Ann", "note 1", "note 2")
	})
}

func TestARequestThatLeftMayHaveHadItsEffectButIsNotSentAgain(t *testing.T) {
	play(t, script{declare: takeCommands}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		ann.SetLink(linkDown)
		must(t, ann.Send(&testpb.Note{Number: 1}))
		expect(t, "with a deadline", s.within(time.Second, buy(ann)), context.DeadlineExceeded)
		err := s.Await(func(context.Context) error { return buy(ann)(t.Context()) })
		expectCause(t, err, session.Timeout, "was sent, and may have had its effect")
		expect(t, "it is withdrawn", errors.Is(err, client.ErrWithdrawn), false)
		must(t, ann.Send(&testpb.Note{Number: 2}))

		ann.SetLink(linkUp)
		must(t, s.Await(ann.Flush))
		s.cut(ann, 5*time.Second) // the counts still agree
		must(t, command(ann, "sell"))
		expectEvents(t, s.seen("command", "note"), "note 1", "note 2", "command sell")
	})
}

func TestARequestIsWithdrawnIfItIsCancelledFromTheStartOrBehindABacklog(t *testing.T) {
	play(t, script{declare: takeCommands}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		expectWithdrawn(t, buy(ann)(cancelled), context.Canceled)

		s.stall(2 * time.Second)
		for range 50 {
			must(t, ann.Send(&testpb.Note{Text: strings.Repeat("a", 60_000)}))
		}
		expectWithdrawn(t, s.within(time.Second, buy(ann)), context.DeadlineExceeded)
		must(t, s.Await(ann.Flush))
		expectEvents(t, s.seen("command"))
	})
}

func TestALostSessionSaysWhichRequestsHadLeft(t *testing.T) {
	play(t, script{declare: takeCommands}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		patiently := func() error {
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			return buy(ann)(ctx)
		}
		ann.SetLink(linkDown)
		early, late := after(0, patiently), after(5*time.Second, patiently)
		s.cut(ann, 45*time.Second)
		s.Advance(10 * time.Second)
		expectCause(t, <-early, session.Lost, "may have had its effect")
		expectCause(t, <-late, session.Lost, "had no effect")
	})
}

func TestAClientThatEndsSaysWhichRequestsHadLeft(t *testing.T) {
	play(t, script{declare: takeCommands}, func(t *testing.T, s *stage) {
		ann := s.joinAs(client.Config{ReconnectTimeout: 5 * time.Second})
		ask := func() error { return buy(ann)(t.Context()) }
		ann.SetLink(linkDown)
		early, late := after(0, ask), after(5*time.Second, ask)
		s.Advance(10 * time.Second)
		expectCause(t, ann.Err(), session.Lost)
		expect(t, "the one that had left", <-early, ann.Err())
		expectWithdrawn(t, <-late, ann.Err())
		expect(t, "one that is made afterwards", ask(), ann.Err())
	})
}

func TestACancelledJoinUndoesNoOtherJoin(t *testing.T) {
	const latency = 50 * time.Millisecond
	for name, other := range map[string]time.Duration{"long before": -time.Second, "just before": -latency / 4, "meanwhile": latency / 4, "after": latency} {
		t.Run(name, func(t *testing.T) {
			play(t, script{kit: tactustest.Config{Link: tactustest.Link{Latency: latency}}}, func(t *testing.T, s *stage) {
				ann := s.connect("Ann")
				kept := after(time.Second+other, func() error { return joinOf(ann)(t.Context()) })
				s.Advance(time.Second)
				expect(t, "the cancelled join", s.within(latency/2, joinOf(ann)), context.DeadlineExceeded)
				s.Advance(3 * time.Second)
				must(t, <-kept)
				_, seated := ann.World()
				expect(t, "in a world", seated, true)
			})
		})
	}
}
