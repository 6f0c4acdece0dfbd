package server_test

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

// askedToLogIn returns a puppet whose resume has been refused, and whose connection is open.
func (s *stage) askedToLogIn(resume *wirepb.Resume) *puppet {
	s.t.Helper()
	p := s.greet(&wirepb.Hello{Resume: resume})
	expect(s.t, "the answer", string(p.heard), string(wire.Control(&wirepb.Control{Message: &wirepb.Control_Relogin{Relogin: new(wirepb.Relogin)}})))
	return p
}

func TestARefusedResumeMayGoOnAsALoginWhetherOrNotItsPlayerIsOnline(t *testing.T) {
	playOnEachTransport(t, script{}, func(t *testing.T, s *stage) {
		ann := s.seat("Ann")
		id, token := ann.welcome.GetPlayerId(), ann.welcome.GetResumeToken()
		for _, guess := range []*wirepb.Resume{{PlayerId: id}, {PlayerId: "nobody"}, {PlayerId: id, Token: token, Received: 1000}} {
			p := s.askedToLogIn(guess)
			p.sayHello(&wirepb.Hello{Name: "Bob"})
			expect(t, "who is welcomed", p.welcome.GetName(), "Bob")
		}
		ann.run(period)
		must(t, ann.cause)
	})
}

func TestOnlyALoginMayFollowARefusedResume(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		again := s.askedToLogIn(new(wirepb.Resume))
		again.sayHello(&wirepb.Hello{Resume: new(wirepb.Resume)})
		expectCause(t, again.cause, session.ProtocolError, "must be a login")

		eager := s.askedToLogIn(new(wirepb.Resume))
		eager.send(joinArena())
		eager.run(3 * period)
		expectCause(t, eager.cause, session.ProtocolError, "must be a hello")
	})
}

func TestTheLoginAfterARefusedResumeHasATimeoutOfItsOwn(t *testing.T) {
	play(t, script{kit: overWebSocket}, func(t *testing.T, s *stage) {
		p := s.dial()
		p.run(3 * time.Second)
		expect(t, "bytes before the hello", len(p.heard), 0)
		p.sayHello(&wirepb.Hello{Resume: new(wirepb.Resume)})
		p.run(4 * time.Second)
		must(t, p.cause)
		p.run(time.Second)
		expectCause(t, p.cause, session.Timeout, "No handshake")
	})
}

func TestAReplacedSessionsResumeIsNotAskedToLogIn(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		const key = "the guest key of Ann"
		resume := resumeOf(s.greet(&wirepb.Hello{GuestKey: key}).welcome)
		s.greet(&wirepb.Hello{GuestKey: key})
		expectCause(t, s.greet(resume).cause, session.Replaced)
	})
}

func TestAConnectionThatIsClosedUnusedIsNotLoggedAsAFault(t *testing.T) {
	playOnEachTransport(t, script{}, func(t *testing.T, s *stage) {
		spare := s.dial()
		s.Advance(2 * time.Second)
		must(t, spare.conn.Close())
		s.Advance(10 * time.Second)
		expectEvents(t, append(s.logged("level=WARN"), s.logged("level=ERROR")...))
		expect(t, "connections", s.Stats().Connections, 0)
	})
}
