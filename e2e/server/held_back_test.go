package server_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

const backlog = 100

// heldBack runs a test with a player who has sent 100 packets, small or large, to a service that takes a while over each.
func heldBack(t *testing.T, each time.Duration, test func(t *testing.T, s *stage, ann *tactustest.Player, handled *record)) {
	t.Helper()
	for _, size := range []int{0, 60_000} {
		var handled *record
		setup := func(server *tactus.Server) {
			handled = new(record)
			server.AddService("slow", func(s *service.Service) {
				service.Handle(s, func(_ context.Context, _ session.Identity, item *testpb.Item) error {
					time.Sleep(each)
					handled.add("note %d", item.Weight)
					return nil
				})
			}, service.Config{Timeout: time.Minute})
		}
		sc := script{kit: tactustest.Config{Setup: setup}}
		sc.world.TickRate = 5
		t.Run(fmt.Sprint(size, " bytes"), func(t *testing.T) {
			playOnEachTransport(t, sc, func(t *testing.T, s *stage) {
				ann := s.Join("arena", "Ann")
				ann.SetFrameRate(2)
				for i := range backlog {
					must(t, ann.Send(&testpb.Item{Name: strings.Repeat("a", size), Weight: int64(i + 1)}))
				}
				s.Advance(1500 * time.Millisecond)
				test(t, s, ann, handled)
			})
		})
	}
}

func TestADeadLinkIsNoticedWhileItsPacketsAreHeldBack(t *testing.T) {
	heldBack(t, time.Second, func(t *testing.T, s *stage, ann *tactustest.Player, handled *record) {
		s.cut(ann, 8*time.Second+period)
		expectEvents(t, s.seen("drop"), "drop Ann")
		s.Advance(backlog * time.Second)
		expectEvents(t, handled.seen("note"), notesUpTo(backlog)...)
		expectEvents(t, s.seen("return", "leave"), "return Ann")
	})
}

func TestALiveClientThatIsHeldBackStaysAndPlays(t *testing.T) {
	heldBack(t, 12*time.Second, func(t *testing.T, s *stage, ann *tactustest.Player, _ *record) {
		told := diary(ann)
		s.Advance(30 * time.Second)
		must(t, ann.SendUnreliable(&testpb.Note{Number: 7}))
		s.Advance(time.Second)
		expectEvents(t, append(told.seen("dropped"), s.seen("drop", "note")...), "note 7")

	})
}

func TestAClientThatClosesWhileHeldBackHasItsPacketsHandled(t *testing.T) {
	playOnEachTransport(t, script{note: func(*game, *world.Player, *testpb.Note) error {
		time.Sleep(200 * time.Millisecond)
		return nil
	}}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		sendNotes(t, ann, backlog)
		ann.Close()
		s.Advance(time.Minute)
		expectEvents(t, s.seen("note", "drop", "leave"), append(notesUpTo(backlog), "leave Ann: closed")...)
	})
}

// A client of another make may send more than the window, so that the server can read no further.
func TestADeadQUICLinkIsNoticedEvenIfItsStreamIsFull(t *testing.T) {
	sc := script{kit: tactustest.Config{Transport: client.QUIC}}
	play(t, sc, func(t *testing.T, s *stage) {
		ann := s.seat("Ann")
		s.stall(time.Minute)
		go ann.send(slices.Repeat([][]byte{packet(&testpb.Note{Text: strings.Repeat("a", 60_000)})}, backlog)...)
		s.Advance(20 * time.Second)
		expect(t, "connections while it lives", s.Stats().Connections, 1)
		must(t, ann.conn.Close())
		s.Advance(2 * time.Second)
		expect(t, "connections afterwards", s.Stats().Connections, 0)
		s.Advance(time.Minute)
	})
}
