package server_test

import (
	"bytes"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func expectBody(t *testing.T, got, want *testpb.Body) {
	t.Helper()
	if !proto.Equal(got, want) {
		t.Errorf("got the body %.200v, want %.200v", got, want)
	}
}

func spawn(count int) func(*game) {
	return func(g *game) {
		for range count {
			g.bodies.Spawn(&testpb.Body{})
		}
	}
}

// stampAll changes every body in every tick.
func stampAll(g *game) {
	for _, body := range g.bodies.All() {
		body.Hp = uint32(g.Tick())
	}
}

func TestMoreChangesThanADatagramHoldsConverge(t *testing.T) {
	play(t, script{start: spawn(300)}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		bodies := bodiesOf(ann)
		ann.SetLink(badLink)
		cargo := bytes.Repeat([]byte{7}, 20_000)
		s.inTick(func(g *game) {
			for _, body := range g.bodies.All() {
				body.Name = kilobyte[:50]
			}
			g.bodies.Get(1).Cargo = cargo
		})
		s.Settle()
		expectBody(t, bodies.Get(1), &testpb.Body{Name: kilobyte[:50], Cargo: cargo})
		expectBody(t, bodies.Get(300), &testpb.Body{Name: kilobyte[:50]})
	})
}

func TestADespawnAndASpawnInOneTickLeaveOnlyTheNewEntity(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		bodies, g := bodiesOf(s.Join("arena", "Ann")), s.game()
		old := g.bodies.Spawn(&testpb.Body{Name: "old", Hp: 5})
		s.Settle()
		var fresh world.ID
		s.inTick(func(g *game) {
			g.bodies.Despawn(old)
			fresh = g.bodies.Spawn(&testpb.Body{Name: "new"})
		})
		s.Settle()
		expectBody(t, bodies.Get(fresh), &testpb.Body{Name: "new"})
		expectBody(t, bodies.Get(old), nil)
		expectBody(t, g.bodies.Get(old), nil)
	})
}

func TestAnEntityThatLeavesAndReturnsDuringAnOutageIsThereOnceAndWhole(t *testing.T) {
	nearby := world.TableConfig[*testpb.Body]{ViewRadius: 100, Position: func(b *testpb.Body) (x, y float32) { return b.X, b.Y }}
	playOnEachTransport(t, script{table: nearby}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		bodies, wolf := bodiesOf(ann), &testpb.Body{Name: "wolf", Hp: 9, Team: 2}
		id := s.game().bodies.Spawn(wolf)
		s.Settle()

		ann.SetLink(tactustest.Link{Down: true})
		wolf.X = 1000
		s.AdvanceTicks(10)
		wolf.X, wolf.Hp = 0, 0
		s.AdvanceTicks(10)
		ann.SetLink(tactustest.Link{})
		s.Settle()
		expectBody(t, bodies.Get(id), wolf)
		expect(t, "bodies", bodies.Len(), 2)
	})
}

func TestAnEarlyAndALateJoinerEachHaveTheirOwnView(t *testing.T) {
	play(t, script{start: spawn(2)}, func(t *testing.T, s *stage) {
		anns, g := bodiesOf(s.Join("arena", "Ann")), s.game()
		g.bodies.Despawn(1)
		g.bodies.Get(2).Hp = 7
		g.bodies.Of(g.player("Ann")).Hand = "ace"
		bobs := bodiesOf(s.Join("arena", "Bob"))
		s.Settle()

		id, mine := anns.MyID(), anns.Mine()
		expectBody(t, mine, &testpb.Body{Name: "Ann", Hand: "ace"})
		expectBody(t, bobs.Get(id), &testpb.Body{Name: "Ann"})
		expectBody(t, anns.Get(2), &testpb.Body{Hp: 7})
		expectBody(t, bobs.Get(2), &testpb.Body{Hp: 7})
		expect(t, "bodies", [2]int{anns.Len(), bobs.Len()}, [2]int{3, 3})
	})
}

func TestAPlayerWhoChangesWorldsOnABadLinkKeepsNothingOfTheLast(t *testing.T) {
	play(t, script{world: twoOfOneSeat, start: spawn(3), update: stampAll}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		bodies := bodiesOf(ann)
		ann.SetLink(badLink)
		tactustest.GameOf[*game](ann).bodies.Get(1).Name = "of the first world"
		s.Settle()

		must(t, ann.Leave())
		s.Join("arena", "Bob")
		must(t, ann.Join(session.Target{Kind: "arena"}))
		s.Settle()
		expect(t, "Ann's world", keyOf(ann), "2")
		expect(t, "the name of entity 1", bodies.Get(1).Name, "")
	})
}

func TestDatagramsThatOvertakeAJoinOrAnEnterLeaveNoGhost(t *testing.T) {
	play(t, script{start: spawn(1), update: stampAll}, func(t *testing.T, s *stage) {
		ann := s.dial()
		readOnlyDatagrams := func() {
			before := len(ann.heard)
			for range 5 {
				s.Advance(period)
				ann.read(ann.datagrams)
				ann.ack()
			}
			expect(t, "datagrams came first", len(ann.heard) > before+10, true)
		}
		ann.send(hello(wire.Version, "Ann"), joinArena())
		readOnlyDatagrams()
		ann.run(2 * period)

		g := s.game()
		wolf, ghost := g.bodies.Spawn(&testpb.Body{Name: "wolf"}), g.bodies.Spawn(&testpb.Body{})
		readOnlyDatagrams()
		g.bodies.Despawn(ghost)
		g.bodies.Get(wolf).Team, g.script.update = 3, nil
		readOnlyDatagrams()
		expectBody(t, ann.body(wolf), nil)

		ann.run(time.Second)
		must(t, ann.cause)
		expectBody(t, ann.body(1), g.bodies.Get(1))
		expectBody(t, ann.body(wolf), g.bodies.Get(wolf))
		expectBody(t, ann.body(ghost), nil)
	})
}

func TestEntitiesThatComeAndGoConvergeWhenPacketsAreLostAndReordered(t *testing.T) {
	link := tactustest.Link{Latency: 50 * time.Millisecond, Loss: 0.2, Reorder: 0.3}
	play(t, script{start: spawn(10), update: func(g *game) {
		stampAll(g)
		if id := g.bodies.Spawn(&testpb.Body{Name: "spark"}); g.bodies.Owner(id-10) == nil {
			g.bodies.Despawn(id - 10)
		}
	}}, func(t *testing.T, s *stage) {
		ann := s.connect("Ann")
		ann.SetLink(link)
		must(t, ann.Join(session.Target{Kind: "arena"}))
		s.Advance(2 * time.Second)
		s.Settle()
		must(t, ann.Err())
	})
}
