package world_test

import (
	"testing"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func (g *game) spawn(name string, x float32) world.ID {
	return g.bodies.Spawn(&testpb.Body{Name: name, X: x})
}

func TestALoopMaySpawnAndDespawnAndVisitsOnlyWhatIsLeftOfTheOld(t *testing.T) {
	arena{}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		ann := g.join(s, "Ann")
		a, _, c, _ := g.spawn("a", 0), g.spawn("b", 0), g.spawn("c", 0), g.spawn("d", 0)
		for id, body := range g.bodies.All() {
			g.log("%s", body.Name)
			g.spawn(body.Name+"2", 0)
			if id == a {
				g.bodies.Despawn(a)
				g.bodies.Despawn(c)
			}
		}
		check(t, "the visits", g.events, []string{"a", "b", "d"})
		check(t, "the length", g.bodies.Len(), 5)
		s.Settle()
		check(t, "Ann's view", ann.sees(), "b d a2 b2 d2")
	})
}

func TestAnIDFindsNothingOnceDespawnedOrInAnotherTable(t *testing.T) {
	var items *world.Table[*testpb.Item]
	arena{declare: func(g *game) {
		items = world.NewTable(g.World, "items", world.TableConfig[*testpb.Item]{})
	}}.run(t, func(t *testing.T, _ *tactustest.Server, g *game) {
		gone, item := g.spawn("gone", 0), items.Spawn(&testpb.Item{})
		check(t, "the first Despawn", g.bodies.Despawn(gone), true)
		g.spawn("new", 0)
		for _, id := range []world.ID{0, gone, item} {
			found := []bool{g.bodies.Get(id) != nil, g.bodies.Despawn(id), g.bodies.Teleport(id), g.bodies.SetOwner(id, nil), g.bodies.Owner(id) != nil}
			check(t, "what is found", found, make([]bool, 5))
		}
		check(t, "the entities", []int{g.bodies.Len(), items.Len()}, []int{1, 1})
	})
}

func TestTheOwnerGetsExactFloatsAndItsOwnFields(t *testing.T) {
	arena{}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		ann, bob := g.join(s, "Ann"), g.join(s, "Bob")
		id := g.bodies.SpawnFor(ann.onServer, &testpb.Body{X: 1000.001, Hand: "ace", Plan: "bluff"})
		copyOf := func(p guest) []any {
			body := p.bodies.Get(id)
			return []any{p.bodies.Owns(id), body.X, body.Hand, body.Plan}
		}
		owners, others := []any{true, float32(1000.001), "ace", ""}, []any{false, float32(1000), "", ""}
		s.Settle()
		check(t, "Ann's copy", copyOf(ann), owners)
		check(t, "Bob's copy", copyOf(bob), others)

		g.bodies.SetOwner(id, bob.onServer)
		s.Settle()
		check(t, "Ann's copy afterwards", copyOf(ann), others)
		check(t, "Bob's copy afterwards", copyOf(bob), owners)
		check(t, "the owner", g.bodies.Owner(id).Name(), "Bob")
		check(t, "what stands for each", []world.ID{g.bodies.IDOf(ann.onServer), g.bodies.IDOf(bob.onServer)}, []world.ID{0, id})
	})
}

func TestTheLatestSpawnForStandsForThePlayer(t *testing.T) {
	arena{}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		ann := g.join(s, "Ann")
		g.bodies.SpawnFor(ann.onServer, &testpb.Body{Name: "first"})
		second := g.bodies.SpawnFor(ann.onServer, &testpb.Body{Name: "second"})
		g.bodies.SetOwner(g.spawn("pet", 0), ann.onServer)
		s.Settle()
		mine := ann.bodies.MyID()
		check(t, "the client's", mine, second)
		check(t, "the server's", g.bodies.Of(ann.onServer).Name, "second")

		g.bodies.Despawn(second)
		check(t, "the server's once despawned", g.bodies.Of(ann.onServer), nil)
	})
}

func TestASingleMessageStartsEmptyAndReachesEveryPlayer(t *testing.T) {
	var score *world.Single[*testpb.Score]
	arena{declare: func(g *game) {
		score = world.NewSingle[*testpb.Score](g.World, "score", world.Public)
	}}.run(t, func(t *testing.T, s *tactustest.Server, _ *game) {
		board := client.NewTable[*testpb.Score](s.Join("arena", "Ann").Client, "score")
		score.Get().Points += 3
		s.Settle()
		check(t, "the points", board.First().GetPoints(), 3)
	})
}

func TestAPerPlayerMessageLastsFromTheJoinHookToTheLeaveHook(t *testing.T) {
	for visibility, seen := range map[world.Visibility]int{world.Public: 2, world.OwnerOnly: 1, world.ServerOnly: 0} {
		var purses *world.PerPlayer[*testpb.Score]
		arena{declare: func(g *game) {
			purses = world.NewPerPlayer[*testpb.Score](g.World, "purses", visibility)
			g.OnJoin(func(p *world.Player) error {
				purses.Of(p).Points += uint32(len(p.Name()))
				return nil
			})
			g.OnLeave(func(p *world.Player) { g.log("%d", purses.Of(p).Points) })
		}}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
			ann, bo := g.join(s, "Ann"), g.join(s, "Bo")
			anns := client.NewTable[*testpb.Score](ann.Client, "purses")
			s.Settle()
			check(t, "the purses that Ann sees", anns.Len(), seen)

			check(t, "the error", bo.Leave(), nil)
			check(t, "Bo's purse in the hook", g.events, []string{"2"})
			check(t, "Bo's purse afterwards", purses.Of(bo.onServer), nil)
		})
	}
}
