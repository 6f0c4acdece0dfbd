package nodes_test

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

// answerTo says hello, and returns the server's first word.
func (c *cluster) answerTo(n *node, hello *wirepb.Hello) *wirepb.Control {
	c.t.Helper()
	conn, err := transport.Dial(c.within(), n.addr, transport.DialConfig{Kind: transport.WebSocket, Network: c.network.NewLink(linkUp)})
	must(c.t, err)
	defer conn.Close()
	hello.Version = wire.Version
	_, err = conn.Write(wire.AppendFrame(nil, wire.Control(&wirepb.Control{Message: &wirepb.Control_Hello{Hello: hello}})))
	must(c.t, err)
	frame, err := wire.ReadFrame(bufio.NewReader(conn), wire.MaxServerFrame)
	must(c.t, err)
	answer := new(wirepb.Control)
	must(c.t, proto.Unmarshal(frame[1:], answer))
	return answer
}

func TestAMadeUpResumeGetsOneAnswerWhereverItsPlayerIs(t *testing.T) {
	run(t, setup{}, func(t *testing.T, c *cluster) {
		a, b := c.nodes[0], c.nodes[1]
		resume := func(n *node, id, token string) *wirepb.Control {
			return c.answerTo(n, &wirepb.Hello{Resume: &wirepb.Resume{PlayerId: id, Token: token}})
		}
		ann, spy := c.answerTo(a, new(wirepb.Hello)).GetWelcome(), c.answerTo(b, new(wirepb.Hello)).GetWelcome()
		want := resume(a, "nobody", "made up")
		expect(t, "whether it is asked to log in", want.GetRelogin() != nil, true)
		for _, n := range c.nodes {
			for _, token := range []string{"", "made up", spy.GetResumeToken(), ann.GetResumeToken()[1:]} {
				if got := resume(n, ann.GetPlayerId(), token); !proto.Equal(got, want) {
					t.Errorf("%s answers the token %q with %v, and for a player who is offline with %v", n.name, token, got, want)
				}
			}
		}
		expect(t, "whether her own token is sent on", resume(b, ann.GetPlayerId(), ann.GetResumeToken()).GetRedirect() != nil, true)
		expect(t, "whether it resumes", resume(a, ann.GetPlayerId(), ann.GetResumeToken()).GetWelcome() != nil, true)
	})
}

func TestAnAutomaticLoginOnAnyNodeLeavesANewerSessionThatHasMoved(t *testing.T) {
	run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
		older := c.connect(c.nodes[1], "Ann")
		older.link.Set(netsim.Faults{Down: true})
		time.Sleep(42 * time.Second)
		newer := c.join(c.nodes[1], "Ann", firstTown)
		older.link.Set(linkUp)
		c.until("the older client ends", func() bool { return older.Err() != nil || newer.Err() != nil })
		expectCause(t, older.Err(), session.Replaced, "somewhere else")
		newer.expectPlaying(firstTown)
		newer.expectUndisturbed()
	})
}

func TestAMovedSessionIsStillItsOwnClientsToReplace(t *testing.T) {
	run(t, setup{}, func(t *testing.T, c *cluster) {
		login := &wirepb.Hello{GuestKey: "the guest key of Ann", ClientId: "phone", Automatic: true}
		c.answerTo(c.nodes[0], login)
		c.shutDown(c.nodes[0])
		expect(t, "sessions", c.nodes[1].gauges().sessions, 1)
		expect(t, "whether it is welcome", c.answerTo(c.nodes[1], login).GetWelcome() != nil, true)
	})
}

func TestACallToAHungServiceOnAnotherNodeIsWithdrawnAtItsDeadline(t *testing.T) {
	run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
		ann, bob := c.connect(c.nodes[1], "Ann"), c.join(c.nodes[0], "Bob", firstTown)
		must(t, ann.Send(&testpb.Item{Name: "shared", Weight: 40_000}))
		time.Sleep(time.Second)
		asked := time.Now()
		_, err := client.Request[*testpb.Score](c.within(), bob.Client, &testpb.Item{Name: "shared"})
		expectCause(t, err, session.Timeout, "too long")
		bob.expectPlaying(firstTown)
		expectBetween(t, "the wait", time.Since(asked), 10*time.Second, 11*time.Second)

		// No other node would know when her call returns, so she gets there in a new session.
		_ = ann.Join(c.within(), session.Target{Kind: "town"})
		c.until("she is in the town", func() bool { return ann.town() == firstTown })
		ann.expectPlaying(firstTown)
		expectEvents(t, "her sessions", ann.seen("back"), "back, resumed: false")
		time.Sleep(30 * time.Second)
		expectEvents(t, "calls", c.seen("wallet"), "wallet shared serves Ann")
	})
}

func TestAnyNodeEndsASessionEvenIfItsOrderIsLost(t *testing.T) {
	run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
		ann := c.join(c.nodes[0], "Ann", firstTown)
		c.strikeOnce(func(e *meshpb.Envelope) bool { return e.GetOust() != nil }, func() bool { return false })
		must(t, c.nodes[1].EndSession(c.within(), ann.Identity().ID, "Cheating"))
		time.Sleep(time.Second)
		expectCause(t, ann.Err(), session.Kicked, "Cheating")
		expectEvents(t, "leaves", c.seen("leave"), "leave Ann: kicked")
	})
}

func TestASessionIsEndedAtAnyMomentOfItsMove(t *testing.T) {
	for delay := time.Duration(0); delay < 30*time.Millisecond; delay += 3 * time.Millisecond {
		t.Run(fmt.Sprint(delay), func(t *testing.T) {
			told := new(record)
			run(t, setup{size: 3, town: oneTown, server: told.announce(0)}, func(t *testing.T, c *cluster) {
				ann := c.connect(c.nodes[1], "Ann")
				go ann.Join(c.within(), session.Target{Kind: "town"}) //nolint:errcheck // the session may end first
				time.Sleep(delay)
				must(t, c.nodes[2].EndSession(c.within(), ann.Identity().ID, "Cheating"))
				time.Sleep(5 * time.Second)
				expectCause(t, ann.Err(), session.Kicked, "Cheating")
				expect(t, "players", c.nodes[0].gauges().players, 0)
				expectEvents(t, "hooks", told.seen(""), "start Ann", "end Ann: kicked")
			})
		})
	}
}

func TestASessionThatIsEndedAsItsNodeDiesLosesItsRestoredSeat(t *testing.T) {
	run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
		ann := c.join(c.nodes[0], "Ann", firstTown)
		time.Sleep(10 * time.Second)
		ann.link.Set(netsim.Faults{Down: true})
		c.nodes[0].kill()
		must(t, c.nodes[1].EndSession(c.within(), ann.Identity().ID, "Cheating"))
		ann.link.Set(linkUp)
		c.until("her client ends", func() bool { return ann.Err() != nil })
		expectCause(t, ann.Err(), session.Kicked, "Cheating")
		c.until("her seat is given up", func() bool { return len(c.seen("leave")) > 0 })
		expectEvents(t, "hooks", c.seen("return", "leave"), "leave Ann: kicked")
	})
}

func TestALoginThatMissedABanOnAnotherNodeIsCheckedAgainThere(t *testing.T) {
	var banned atomic.Bool
	check := func(s *tactus.Server) {
		s.OnLogin(func(context.Context, session.Login) (session.Identity, error) {
			return session.Identity{ID: "ann"}, nil
		})
		s.AfterLogin(func(context.Context, session.Identity, net.Addr) error {
			if banned.Load() {
				return &session.Error{Code: session.Refused, Reason: "Banned"}
			}
			time.Sleep(2 * time.Second)
			return nil
		})
	}
	run(t, setup{server: check}, func(t *testing.T, c *cluster) {
		time.AfterFunc(time.Second, func() {
			banned.Store(true)
			expect(t, "the error of EndSession", c.nodes[1].EndSession(context.Background(), "ann", "Banned"), nil)
		})
		_, err := c.dial(c.nodes[0], client.Config{}, nil)
		expectCause(t, err, session.Refused, "Banned")
	})
}

// announce returns what adds hooks that take some time at a start, and check that an end has a start's id.
func (r *record) announce(slowness time.Duration) func(*tactus.Server) {
	var latest atomic.Value
	return func(s *tactus.Server) {
		s.OnSessionStart(func(_ context.Context, info session.Info) error {
			time.Sleep(slowness)
			latest.Store(info.ID)
			r.add("start %s", info.Player.Name)
			return nil
		})
		s.OnSessionEnd(func(_ context.Context, info session.Info, cause *session.Error) error {
			if info.ID != latest.Load() {
				r.add("the end of another session")
			}
			r.add("end %s: %s", info.Player.Name, cause.Code)
			return nil
		})
	}
}

func TestHooksKeepTheirOrderWhenTheSessionMovesBeforeTheyHaveRun(t *testing.T) {
	told := new(record)
	run(t, setup{size: 3, town: oneTown, server: told.announce(5 * time.Second)}, func(t *testing.T, c *cluster) {
		c.join(c.nodes[1], "Ann", firstTown).Close()
		time.Sleep(time.Second)
		expectEvents(t, "hooks while she played", told.seen(""))
		ann := c.join(c.nodes[2], "Ann", firstTown)
		c.shutDown(c.nodes[0])
		ann.expectPlaying(firstTown)
		c.shutDown(c.nodes[1])
		c.shutDown(c.nodes[2])
		expectEvents(t, "hooks", told.seen(""), "start Ann", "end Ann: closed", "start Ann", "end Ann: shutdown")
	})
}

func TestASessionThatIsLostBetweenNodesHasItsEnd(t *testing.T) {
	told := new(record)
	run(t, setup{town: oneTown, server: told.announce(0)}, func(t *testing.T, c *cluster) {
		ann := c.connect(c.nodes[1], "Ann")
		c.strikeOnce(func(e *meshpb.Envelope) bool { return e.GetSession() != nil }, func() bool { return false })
		expectCause(t, ann.Join(c.within(), session.Target{Kind: "town"}), session.Lost, "")
		time.Sleep(10 * time.Second)
		expectEvents(t, "hooks", told.seen(""), "start Ann", "end Ann: lost", "start Ann")
	})
}

func TestAnAddressHasItsRateOfRecordsOnAnotherNodeToo(t *testing.T) {
	lockers := func(s *tactus.Server) {
		s.AddService("locker", func(s *service.Service) {
			kept := service.NewState[*testpb.Command](s)
			service.Receive(s, func(context.Context, *testpb.Alarm) error { return nil })
			service.HandleRequest(s, func(_ context.Context, _ session.Identity, m *testpb.Command) (*testpb.Command, error) {
				kept.Name = m.Name
				return m, nil
			})
		}, service.Config{Key: func(_ session.Identity, m proto.Message) (string, error) { return m.(*testpb.Command).Name, nil }})
	}
	run(t, setup{server: lockers, limits: session.Limits{RecordRatePerAddress: 1}}, func(t *testing.T, c *cluster) {
		ann := c.connect(c.nodes[0], "Ann")
		fill := func(key string) error {
			c.nodes[1].Send(world.Address{Kind: "locker", Key: key}, new(testpb.Alarm)) // so that it runs there
			time.Sleep(frameTime)
			_, err := client.Request[*testpb.Command](c.within(), ann.Client, &testpb.Command{Name: key})
			return err
		}
		for key := range 10 {
			must(t, fill(fmt.Sprint(key)))
		}
		expectCause(t, fill("one too many"), session.Busy, "Too many new things")
		expect(t, "refusals there", c.nodes[1].Stats().Dropped["record_rate"], 1)
	})
}
