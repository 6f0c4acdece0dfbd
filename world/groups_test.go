package world_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func TestGroupFieldsAndTablesFollowChangesOfGroup(t *testing.T) {
	var squads *world.Table[*testpb.Squad]
	arena{bodies: bodyConfig{Visibility: world.GroupOnly}, declare: func(g *game) {
		squads = world.NewTable(g.World, "squads", world.TableConfig[*testpb.Squad]{})
	}}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		ann, bob := g.join(s, "Ann"), g.join(s, "Bob")
		seen := client.NewTable[*testpb.Squad](bob.Client, "squads")
		var squad, marker world.ID
		after := func(what string, change func(), signal, markers string) {
			g.inUpdate(s, change)
			s.Settle()
			check(t, "after "+what+", what Bob has", []string{seen.Get(squad).GetSignal(), bob.sees()}, []string{signal, markers})
		}
		after("spawning", func() {
			squad, marker = squads.SpawnFor(ann.onServer, &testpb.Squad{Signal: "go"}), g.bodies.Spawn(&testpb.Body{Name: "flag"})
		}, "", "")
		after("the groups are made", func() {
			ann.onServer.SetGroup("red")
			bob.onServer.SetGroup("blue")
			g.bodies.SetGroup(marker, "blue")
		}, "", "flag")
		after("Bob changes sides", func() { bob.onServer.SetGroup("red") }, "go", "")
		after("Ann does", func() { ann.onServer.SetGroup("blue") }, "", "")
		after("her squad stays behind", func() { squads.SetGroup(squad, "red") }, "go", "")
		check(t, "the groups", []string{ann.onServer.Group(), squads.Group(squad), squads.Group(marker)}, []string{"blue", "red", ""})
	})
}

func TestGroupsAreSavedAndReplayed(t *testing.T) {
	a := arena{bodies: bodyConfig{Visibility: world.GroupOnly}, declare: func(g *game) {
		g.OnJoin(func(p *world.Player) error {
			p.SetGroup("red")
			g.bodies.Spawn(&testpb.Body{Name: "tent"})
			return nil
		})
		world.Handle(g.World, func(p *world.Player, _ *testpb.Command) error {
			for id, body := range g.bodies.All() {
				body.Hp += uint32(len(g.bodies.Group(id)))
				g.bodies.SetGroup(id, p.Group())
			}
			return nil
		})
	}}
	config := tactustest.Config{Setup: a.addTo, Server: tactus.Config{Store: store.NewMemory()}, CheckDeterminism: true}
	tactustest.Run(t, config, func(t *testing.T, s *tactustest.Server) {
		ann := s.Join("arena", "Ann")
		for range 2 {
			s.Advance(time.Second)
			check(t, "the error", ann.Send(&testpb.Command{}), nil)
		}
		s.Settle()
		check(t, "the shutdown's error", s.Shutdown(), nil)
		s.Start()
		g := tactustest.Game[*game](s)
		check(t, "the groups", []string{firstPlayer(s).Group(), g.bodies.Group(1)}, []string{"red", "red"})
	})
}

func TestOwnedByListsAPlayersEntitiesInOneTable(t *testing.T) {
	arena{declare: func(g *game) { world.NewPerPlayer[*testpb.Note](g.World, "notes", world.Public) }}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		ann, bob := g.join(s, "Ann").onServer, g.join(s, "Bob").onServer
		g.inUpdate(s, func() {
			first, second, third := g.bodies.SpawnFor(ann, &testpb.Body{}), g.bodies.SpawnFor(ann, &testpb.Body{}), g.bodies.Spawn(&testpb.Body{})
			g.bodies.SetOwner(second, bob)
			g.bodies.SetOwner(third, ann)
			check(t, "what Ann owns", slices.Sorted(maps.Keys(maps.Collect(g.bodies.OwnedBy(ann)))), []world.ID{first, third})
		})
	})
}

func TestOneChangedItemCostsLittleAt80ms(t *testing.T) {
	var bag *world.Single[*testpb.Everything]
	a := arena{declare: func(g *game) { bag = world.NewSingle[*testpb.Everything](g.World, "bag", world.Public) }}
	tactustest.Run(t, tactustest.Config{Setup: a.addTo, Link: tactustest.Link{Latency: 40 * time.Millisecond}}, func(t *testing.T, s *tactustest.Server) {
		g := tactustest.Game[*game](s)
		seen := client.NewTable[*testpb.Everything](g.join(s, "Ann").Client, "bag")
		sent := func(change func()) uint64 {
			before := s.Stats().BytesSent
			g.inUpdate(s, change)
			s.Advance(time.Second)
			return s.Stats().BytesSent - before
		}
		sent(func() {
			for range 1000 {
				bag.Get().Items = append(bag.Get().Items, &testpb.Item{Name: "potion", Weight: 1})
			}
		})
		idle, busy := sent(nil), sent(func() { bag.Get().Items[700].Weight++ })
		if t.Logf("%d bytes, and %d at rest", busy, idle); busy >= idle+200 || seen.First().GetItems()[700].GetWeight() != 2 {
			t.Errorf("the client has %v", seen.First().GetItems()[700])
		}
	})
}
