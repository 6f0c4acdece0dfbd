package server_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func TestAnInvalidLimitIsAnErrorThatNamesIt(t *testing.T) {
	for want, config := range map[string]tactus.Config{
		"Config.Limits.MaxConnections is -1":           {Limits: session.Limits{MaxConnections: -1}},
		"Config.Limits.MaxConnectionsPerAddress is -1": {Limits: session.Limits{MaxConnectionsPerAddress: -1}},
		"Config.Limits.ConnectionRate is -1":           {Limits: session.Limits{ConnectionRate: -1}},
		"Config.Limits.MaxHandshakes is -1":            {Limits: session.Limits{MaxHandshakes: -1}},
		"Config.Limits.MaxExpansion is -1":             {Limits: session.Limits{MaxExpansion: -1}},
		"Config.Limits.MaxAway is -1":                  {Limits: session.Limits{MaxAway: -1}},
		"Config.Limits.PacketRate is 1,":               {Limits: session.Limits{PacketRate: 1}},
		"Config.Limits.ByteRate is 1,":                 {Limits: session.Limits{ByteRate: 1}},
		`Config.TrustedProxies: "nginx"`:               {Addr: "127.0.0.1:0", TrustedProxies: []string{"nginx"}},
	} {
		t.Run(want, func(t *testing.T) { expectError(t, startUp(t, config, nil), want) })
	}
}

func TestAFullServerSaysSoAndHasRoomOnceSomeoneLeaves(t *testing.T) {
	playOnEachTransport(t, script{kit: withLimits(session.Limits{MaxConnections: 1})}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		expectCause(t, s.seat("Bob").cause, session.Busy, "The server is full")
		ann.Close()
		s.Advance(period)
		must(t, s.seat("Bob").cause)
	})
}

func TestAConnectionCountsAsAHandshakeUntilItHasLoggedIn(t *testing.T) {
	playOnEachTransport(t, script{kit: withLimits(session.Limits{MaxHandshakes: 1})}, func(t *testing.T, s *stage) {
		s.connect("Ann")
		slow := s.dial()
		slow.send([]byte{byte(wire.KindPing), 0})
		s.Advance(period)
		expectCause(t, s.seat("Next").cause, session.Busy, "Too many clients are connecting")

		slow.send(hello(wire.Version, "Slow"))
		s.Advance(period)
		must(t, s.seat("Bob").cause)
	})
}

func TestAHandshakeGivesWayWhenItsClientStallsAndNotWhileItsLoginRuns(t *testing.T) {
	sc := script{kit: withAuthenticator(func(_ context.Context, login session.Login) (session.Identity, error) {
		if login.Guest.Name == "Slow" {
			time.Sleep(4 * time.Second)
		}
		return login.Guest, nil
	})}
	sc.kit.Server.Limits.MaxHandshakes = 2
	playOnEachTransport(t, sc, func(t *testing.T, s *stage) {
		slow, stalled := s.dial(), s.dial()
		slow.send(hello(wire.Version, "Slow"))
		s.Advance(period)
		stalled.send([]byte{byte(wire.KindPing), 0})
		s.Advance(3 * time.Second)
		must(t, s.seat("Bob").cause)
		slow.run(2 * time.Second)
		expect(t, "the slow login's name", slow.welcome.GetName(), "Slow")
	})
}

func TestTheDefaultRatesHoldUpNoRealGame(t *testing.T) {
	playOnEachTransport(t, script{}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		ann.SetFrameRate(240)
		ann.OnFrame(func() {
			must(t, errors.Join(ann.SendInput(&testpb.Move{Dx: 1}), ann.SendUnreliable(&testpb.Command{})))
		})
		s.Advance(4 * time.Second)
		sendNotes(t, ann, 1000)
		s.Advance(2 * period)
		expect(t, "notes handled at once", len(s.seen("note")), 1000)
		expect(t, "dropped", s.Stats().Dropped["over_rate"], 0)
	})
}

func TestReliablePacketsBeyondARateAreSlowedAndNoneIsLost(t *testing.T) {
	for text, limits := range map[string]session.Limits{"": {PacketRate: 50}, kilobyte: {ByteRate: 50_000}} {
		playOnEachTransport(t, script{kit: withLimits(limits)}, func(t *testing.T, s *stage) {
			ann := s.Join("arena", "Ann")
			for i := range uint32(300) {
				must(t, ann.Send(&testpb.Note{Number: i + 1, Text: text}))
			}
			s.Advance(2 * time.Second)
			expectBetween(t, "handled in 2 s, with 2 s saved up", len(s.seen("note")), 190, 201)
			s.Advance(3 * time.Second)
			expectEvents(t, s.seen("note", "drop", "leave"), notesUpTo(300)...)
		})
	}
}

func TestUnreliableMessagesBeyondTheRateAreDroppedPingsIncluded(t *testing.T) {
	playOnEachTransport(t, script{kit: withLimits(session.Limits{PacketRate: 20})}, func(t *testing.T, s *stage) {
		ann := s.dial()
		ann.send(hello(wire.Version, "Ann"))
		for range 10 * 60 {
			ann.sendUnreliable([]byte{byte(wire.KindPing), 0})
			ann.run(period)
		}
		expectBetween(t, "dropped of 600 in 10 s", s.Stats().Dropped["over_rate"], 355, 365)
		must(t, ann.cause)
	})
}

func TestASilentClientIsNoticedWithinTenSeconds(t *testing.T) {
	playOnEachTransport(t, script{}, func(t *testing.T, s *stage) {
		s.Join("arena", "Cut").SetLink(linkDown)
		s.seat("Frozen") // its transport still answers
		s.Advance(9 * time.Second)
		expect(t, "dropped", len(s.seen("drop")), 2)
	})
}

// doors opens each way by which a client's message reaches a game, and records what comes through.
func doors(got *record) script {
	see := func(way string, v *structpb.Value) { got.add("%s %v", way, v.GetListValue().AsSlice()) }
	return script{
		world: world.Config{AllowCreate: func(_ session.Identity, target session.Target) error {
			if v, ok := target.Params.(*structpb.Value); ok {
				see("AllowCreate", v)
			}
			return nil
		}},
		declare: func(g *game) {
			world.HandleRequest(g.World, func(_ *world.Player, v *structpb.Value) (*testpb.Note, error) {
				see("world", v)
				return new(testpb.Note), nil
			})
		},
		start: func(g *game) { see("Params", world.Params[*structpb.Value](g.World)) },
		kit: tactustest.Config{CheckDeterminism: true, Setup: func(s *tactus.Server) {
			s.AddService("desk", func(desk *service.Service) {
				service.HandleRequest(desk, func(_ context.Context, _ session.Identity, l *structpb.ListValue) (*testpb.Note, error) {
					see("service", structpb.NewListValue(l))
					return new(testpb.Note), nil
				})
			}, service.Config{})
		}},
	}
}

func listOf(values ...*structpb.Value) *structpb.Value {
	return structpb.NewListValue(&structpb.ListValue{Values: values})
}

func TestNaNAndInfinityReachAGameAsZero(t *testing.T) {
	got := new(record)
	play(t, doors(got), func(t *testing.T, s *stage) {
		v := listOf(structpb.NewNumberValue(math.NaN()), structpb.NewNumberValue(7), listOf(structpb.NewNumberValue(math.Inf(-1))))
		ann := s.connect("Ann")
		must(t, ann.Join(session.Target{Kind: "arena", Params: v}))
		for _, m := range []proto.Message{v, v.GetListValue()} {
			must(t, ann.Send(m))
			_, err := tactustest.Request[*testpb.Note](ann, m)
			must(t, err)
		}
		must(t, ann.SendUnreliable(v))
		for _, dx := range []float64{5, math.NaN(), math.Inf(1)} {
			must(t, ann.SendInput(&testpb.Move{Dx: float32(dx)}))
			s.Advance(3 * period)
		}

		var want []string
		for way := range strings.FieldsSeq("AllowCreate Params world world service service world") {
			want = append(want, way+" [0 7 [0]]")
		}
		expectEvents(t, got.seen(""), want...)
		expect(t, "x", s.game().bodies.Get(1).X, 5)
		expect(t, "counted", s.Stats().Dropped["not_finite"], 6*2+2)
	})
}

func TestAMessageThatNestsTooDeeplyReachesNoGame(t *testing.T) {
	got, deep := new(record), listOf()
	for range wire.MaxDepth / 2 {
		deep = listOf(deep)
	}
	play(t, doors(got), func(t *testing.T, s *stage) {
		for _, m := range []proto.Message{deep, deep.GetListValue()} {
			ann := s.Join("arena", "Ann")
			must(t, ann.Send(m))
			s.Advance(3 * period)
			expectCause(t, ann.Err(), session.ProtocolError, "nest more than 64 deep")
		}
		err := s.connect("Bob").Join(session.Target{Kind: "arena", New: true, Params: deep})
		expectCause(t, err, session.ProtocolError, "nest more than 64 deep")
		expectEvents(t, got.seen(""), "Params []")
	})
}

func TestAClientCannotFillTheLogByStartingServiceAfterService(t *testing.T) {
	kit := tactustest.Config{Setup: func(s *tactus.Server) {
		s.AddService("desk", func(desk *service.Service) {
			service.Handle(desk, func(context.Context, session.Identity, *testpb.Command) error { return errors.New("broken") })
		}, service.Config{MaxPerPlayer: 1000, Key: func(_ session.Identity, m proto.Message) (string, error) { return fmt.Sprint(m), nil }})
	}}
	play(t, script{kit: kit}, func(t *testing.T, s *stage) {
		ann := s.connect("Ann")
		for i := range uint32(200) {
			must(t, ann.Send(&testpb.Command{Target: i + 1}))
		}
		s.Advance(6 * time.Second)
		expect(t, "lines", len(s.logged("broken")), 50)

		must(t, ann.Send(&testpb.Command{Name: "later"}))
		s.Advance(period)
		s.expectLogged("skipped=150", "broken")
	})
}
