package server_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// takeCommands answers each command with an item named for its sender, unless the command says otherwise.
func takeCommands(g *game) {
	world.HandleRequest(g.World, func(p *world.Player, c *testpb.Command) (*testpb.Item, error) {
		switch g.add("command %s", c.Name); c.Name {
		case "refuse":
			return nil, fmt.Errorf("shop: %w", world.Refuse("Not enough gold"))
		case "fail":
			return nil, errors.New("the password is hunter2")
		case "panic":
			panic("the password is hunter2")
		case "end":
			g.End("Closing time")
		case "kick":
			p.Kick("Rude")
		}
		return &testpb.Item{Name: p.Name(), Weight: int64(c.Target)}, nil
	})
	world.ReceiveQuestion(g.World, func(*testpb.Score) (*testpb.Item, error) {
		g.add("question")
		return &testpb.Item{}, nil
	})
}

func command(p *tactustest.Player, name string) error {
	_, err := tactustest.Request[*testpb.Item](p, &testpb.Command{Name: name})
	return err
}

// commandSoon makes a request while the test goes on.
func (s *stage) commandSoon(p *tactustest.Player, name string) <-chan error {
	defer s.Advance(time.Millisecond)
	return after(0, func() error {
		_, err := client.Request[*testpb.Item](s.t.Context(), p.Client, &testpb.Command{Name: name})
		return err
	})
}

func TestEachRequestGetsItsOwnAnswerAsItsOwnPlayer(t *testing.T) {
	playOnEachTransport(t, script{declare: takeCommands}, func(t *testing.T, s *stage) {
		var results []<-chan error
		for _, p := range []*tactustest.Player{s.Join("arena", "Ann"), s.Join("arena", "Bob")} {
			p.SetLink(badLink)
			for i := range uint32(50) {
				results = append(results, after(0, func() error {
					item, err := client.Request[*testpb.Item](t.Context(), p.Client, &testpb.Command{Target: i})
					expect(t, "the answer", fmt.Sprint(item.GetName(), item.GetWeight()), fmt.Sprint(p.Identity().Name, i))
					return err
				}))
			}
		}
		for _, result := range results {
			must(t, <-result)
		}
	})
}

func TestARequestsRefusalReachesThePlayerAndItsFaultsStayOnTheServer(t *testing.T) {
	play(t, script{kit: allowPanics, declare: takeCommands}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		told := diary(ann)
		expect(t, "the refusal", fmt.Sprintf("%#v", command(ann, "refuse")), fmt.Sprintf("%#v", world.Refuse("Not enough gold")))
		expectEvents(t, s.logged("gold"))
		for _, name := range []string{"fail", "panic"} {
			err := command(ann, name)
			expectCause(t, err, session.Internal)
			expect(t, "the reason", err.Error(), "Something went wrong on the server")
			s.Advance(6 * time.Second) // the log is throttled
		}
		expect(t, "lines in the log", len(s.logged("hunter2")), 2)

		for _, name := range []string{"fail", "refuse", "buy"} {
			must(t, ann.Send(&testpb.Command{Name: name}))
		}
		s.Settle()
		expectEvents(t, told.seen(""), "refused: Not enough gold")

		_, err := tactustest.Request[*testpb.Note](ann, &testpb.Command{})
		expectError(t, err, "is a tactus.test.v1.Item, not a tactus.test.v1.Note")
	})
}

func TestARequestThatNoRequestHandlerTakesIsRefusedAndHasNoEffect(t *testing.T) {
	play(t, script{declare: takeCommands}, func(t *testing.T, s *stage) {
		ann := s.connect("Ann")
		expectCause(t, command(ann, "early"), session.Unhandled, "in no world")
		must(t, ann.Join(session.Target{Kind: "arena"}))
		// Nothing takes a Move as a packet, a Note has no answer, and the others are for timers and actors.
		for _, question := range []protoreflect.ProtoMessage{&testpb.Move{}, &testpb.Note{}, &testpb.Alarm{}, &testpb.Score{}} {
			_, err := tactustest.Request[*testpb.Item](ann, question)
			expectCause(t, err, session.Unhandled, "Nothing here handles")
		}
		must(t, ann.Send(&testpb.Score{}))
		must(t, ann.SendUnreliable(&testpb.Alarm{}))
		s.Settle()
		expectEvents(t, s.seen("command", "note", "alarm", "question"))
	})
}

func TestARequestThatTheRunnerDropsOrPutsOffIsStillAnswered(t *testing.T) {
	var verdict error
	runner := withRunner(func(*game, protoreflect.MessageType, func() error) error { return verdict })
	play(t, script{world: world.Config{TickRate: 1}, declare: func(g *game) { takeCommands(g); runner(g) }}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		expectCause(t, command(ann, "dropped"), session.Refused, "dropped")
		verdict = world.Refuse("Too fast")
		expectCause(t, command(ann, "refused"), session.Refused, "Too fast")

		verdict = world.ErrPutOff
		before := s.game().Tick()
		must(t, command(ann, "later"))
		expect(t, "ticks waited", s.game().Tick()-before, 1)

		last := s.commandSoon(ann, "last")
		must(t, ann.Leave())
		must(t, <-last)
		expectEvents(t, s.seen("command", "leave"), "command later", "command last", "leave Ann: left")
	})
}

func TestEveryRequestEndsWhenItsWorldOrItsSessionDoes(t *testing.T) {
	play(t, script{declare: takeCommands}, func(t *testing.T, s *stage) {
		ann, bob := s.Join("arena", "Ann"), s.Join("arena", "Bob")
		s.stall(time.Second)
		kick, afterKick := s.commandSoon(bob, "kick"), s.commandSoon(bob, "after the kick")
		end, draining := s.commandSoon(ann, "end"), s.commandSoon(ann, "draining")
		s.Advance(2 * time.Second)
		expectCause(t, <-kick, session.Kicked)
		expectCause(t, <-afterKick, session.Kicked)
		must(t, <-end)
		must(t, <-draining)
		expectCause(t, command(ann, "late"), session.Unhandled, "in no world")
		expectEvents(t, s.seen("command"), "command kick", "command end", "command draining")
	})
}

func TestARequestTimesOutAndItsLateAnswerIsIgnored(t *testing.T) {
	play(t, script{declare: takeCommands}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		told := diary(ann)
		s.stall(20 * time.Second)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := client.Request[*testpb.Item](ctx, ann.Client, &testpb.Command{Name: "refuse"})
		expect(t, "with a deadline", err, context.DeadlineExceeded)

		start := time.Now()
		expectCause(t, <-s.commandSoon(ann, "slow"), session.Timeout, "did not answer in time")
		expect(t, "the default timeout", time.Since(start), 15*time.Second)

		item, err := tactustest.Request[*testpb.Item](ann, &testpb.Command{Target: 3})
		must(t, err)
		expect(t, "the next answer", item.Weight, 3)
		expectEvents(t, told.seen(""))
	})
}

func TestARequestOutlastsALostConnectionAndIsHandledOnce(t *testing.T) {
	playOnEachTransport(t, script{declare: takeCommands}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		s.stall(time.Second)
		answerLost := s.commandSoon(ann, "first")
		ann.SetLink(linkDown)
		requestLost := s.commandSoon(ann, "second")
		s.cut(ann, 5*time.Second)
		must(t, <-answerLost)
		must(t, <-requestLost)
		expectEvents(t, s.seen("command"), "command first", "command second")
	})
}
