package server_test

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// A name that was cut in the middle of a letter, and what others get for it.
const cutName, repairedName = "Zo\xc3", "Zo\uFFFD"

func TestAnEntityWithBrokenTextIsSentAndSavedRepaired(t *testing.T) {
	playSaved(t, script{kit: tactustest.Config{CheckDeterminism: true}, join: func(g *game, p *world.Player) error {
		g.bodies.Of(p).Name = cutName
		return nil
	}}, func(t *testing.T, s *stage, _ *shelf) {
		ann := s.Join("arena", "Zoë")
		bodies := bodiesOf(ann)
		must(t, ann.SendInput(&testpb.Move{Dx: 5}))
		s.Advance(2 * time.Second)
		expectBody(t, bodies.Mine(), &testpb.Body{Name: repairedName, X: 5})
		expect(t, "the game's own text", s.game().bodies.Get(1).Name, cutName)
		s.expectLogged("text was repaired", "level=WARN", "table=bodies", "entity=1")

		s.Crash()
		s.Start()
		expect(t, "the restored text", s.game().bodies.Get(1).Name, repairedName)
	})
}

func TestBrokenTextIsRepairedInEveryKindOfMessage(t *testing.T) {
	item := func(way string) *testpb.Item { return &testpb.Item{Name: way + " " + cutName} }
	declare := func(g *game) {
		world.Receive(g.World, func(m *testpb.Item) error {
			g.add("got %s", m.Name)
			return nil
		})
		world.HandleRequest(g.World, func(p *world.Player, m *testpb.Item) (*testpb.Item, error) {
			g.add("got %s", m.Name)
			p.Send(item("packet"))
			g.Broadcast(item("broadcast"))
			g.After(0, item("timer"))
			g.Send(g.Address(), item("message"))
			g.SendDurable(g.Address(), item("durable"))
			g.SetLabel("host", cutName)
			return item("reply"), nil
		})
	}
	playSaved(t, script{declare: declare}, func(t *testing.T, s *stage, _ *shelf) {
		ann := s.Join("arena", "Ann")
		reply, err := tactustest.Request[*testpb.Item](ann, item("request"))
		must(t, err)
		s.Advance(3 * time.Second)
		for _, m := range append(tactustest.Received[*testpb.Item](ann), reply) {
			s.add("got %s", m.Name)
		}
		var want []string
		for _, way := range []string{"broadcast", "durable", "message", "packet", "reply", "request", "timer"} {
			want = append(want, "got "+way+" "+repairedName)
		}
		expectEvents(t, sorted(s.seen("got")), want...)

		hosted := session.Target{Kind: "arena", Labels: map[string]string{"host": cutName}}
		found, err := s.OpenWorld(t.Context(), hosted)
		must(t, err)
		expect(t, "the worlds that the server and a client find by that label", [2]string{found.Key, s.enter(hosted)}, [2]string{"1", "1"})
	})
}
