package server_test

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

// greet returns a puppet that has said hello, and read the answer.
func (s *stage) greet(h *wirepb.Hello) *puppet {
	p := s.dial()
	p.sayHello(h)
	return p
}

func (p *puppet) sayHello(h *wirepb.Hello) {
	h.Version = wire.Version
	p.send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Hello{Hello: h}}))
	p.run(3 * period)
}

// resumeOf returns the hello of a client that has received nothing since a welcome.
func resumeOf(w *wirepb.Welcome) *wirepb.Hello {
	return &wirepb.Hello{Resume: &wirepb.Resume{PlayerId: w.GetPlayerId(), Token: w.GetResumeToken()}}
}

func (s *stage) resume(w *wirepb.Welcome) *puppet { return s.greet(resumeOf(w)) }

func TestAGuessedResumeIsRefusedAndDisturbsNobody(t *testing.T) {
	playOnEachTransport(t, script{}, func(t *testing.T, s *stage) {
		ann, bob := s.seat("Ann"), s.seat("Bob")
		id, token := ann.welcome.GetPlayerId(), ann.welcome.GetResumeToken()
		for _, guess := range []*wirepb.Resume{
			{},
			{PlayerId: id},
			{PlayerId: id, Token: token[1:]},
			{PlayerId: id, Token: bob.welcome.GetResumeToken()},
			{PlayerId: "nobody", Token: token},
			{PlayerId: id, Token: token, Received: 1000},
		} {
			s.askedToLogIn(guess)
		}
		ann.run(period)
		must(t, ann.cause)
		expect(t, "sessions", s.Stats().Sessions, 2)
		must(t, s.resume(ann.welcome).cause)
		expectEvents(t, s.seen("drop", "leave"))
	})
}

func TestAResumeTokenLastsUntilTheNextWelcomeIsKnownToHaveArrived(t *testing.T) {
	playOnEachTransport(t, script{}, func(t *testing.T, s *stage) {
		first := s.seat("Ann").welcome
		lost := s.resume(first)
		second := s.resume(first)
		must(t, second.cause)
		s.askedToLogIn(resumeOf(lost.welcome).GetResume())

		second.send(wire.Receipt(0))
		second.run(period)
		s.askedToLogIn(resumeOf(first).GetResume())
		second.run(period)
		must(t, second.cause)
		must(t, s.resume(second.welcome).cause)
	})
}

func TestAResumeTokenEndsWithItsSession(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		ann := s.seat("Ann")
		s.Advance(40 * time.Second)
		s.askedToLogIn(resumeOf(ann.welcome).GetResume())
		expectEvents(t, s.seen("return", "leave"), "leave Ann: lost")
	})
}

func TestClosingTheOldConnectionAfterAResumeLeavesThePlayerInPlace(t *testing.T) {
	playOnEachTransport(t, script{note: echo}, func(t *testing.T, s *stage) {
		goodbye := wire.Control(&wirepb.Control{Message: &wirepb.Control_Close{Close: &wirepb.Cause{Code: string(session.Closed)}}})
		old := s.seat("Ann")
		old.send(packet(&testpb.Note{Number: 1}))
		s.Advance(period)
		resumed := s.resume(old.welcome)
		expect(t, "frames that the server has", resumed.welcome.GetReceived(), 2)
		expect(t, "seated", resumed.welcome.GetSeated(), true)

		old.send(packet(&testpb.Note{Number: 99}), goodbye)
		s.Advance(period)
		_ = old.conn.Close()
		resumed.send(packet(&testpb.Note{Number: 2}))
		resumed.run(3 * time.Second)
		must(t, resumed.cause)
		expect(t, "answers", len(resumed.notes), 2)
		expect(t, "the body in the new view", resumed.body(1).GetName(), "Ann")
		s.expectGauges(1, 1, 1)

		resumed.send(goodbye)
		s.Advance(time.Second)
		expectEvents(t, s.seen(""), "start", "join Ann", "note 1", "note 2", "leave Ann: closed")
	})
}

func TestAHelloThatItsClientGaveUpOnDoesNotReplaceTheNext(t *testing.T) {
	play(t, script{kit: overWebSocket}, func(t *testing.T, s *stage) {
		welcome, late := s.seat("Ann").welcome, s.dial()
		s.Advance(period)
		next := s.resume(welcome)
		late.sayHello(resumeOf(welcome))
		next.run(period)
		expectCause(t, late.cause, session.Replaced)
		must(t, next.cause)
	})
}
