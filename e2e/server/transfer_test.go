package server_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

var (
	anyCave = session.Target{Kind: "cave"}
	lamp    = &testpb.Item{Name: "lamp"}
)

// trip is a stage with a second kind of world, "cave", which has a record of its own.
type trip struct {
	*stage
	cave *record
}

func namesOf(players []*world.Player) (names []string) {
	for _, p := range players {
		names = append(names, p.Name())
	}
	return names
}

// takeTravellers records arrivals and failed transfers. What is carried can ask for trouble.
func takeTravellers(g *game) {
	world.OnArrival(g.World, func(players []*world.Player, item *testpb.Item) error {
		switch item.Name {
		case "bomb":
			return world.Refuse("No bombs")
		case "bug":
			return errors.New("a secret")
		case "forgery":
			players[0].Kick("Forger")
		}
		g.add("arrive %v from %s with %s", namesOf(players), players[0].Origin().Kind, item.Name)
		return nil
	})
	g.OnTransferFailed(func(players []*world.Player, carried proto.Message, cause *session.Error) {
		item, _ := carried.(*testpb.Item)
		g.add("failed %v with %s: %s", namesOf(players), item.GetName(), cause.Code)
	})
}

func travel(t *testing.T, arena, cave script, test func(*testing.T, *trip)) {
	t.Helper()
	r, setup := new(record), arena.kit.Setup
	arena.declare, cave.declare = takeTravellers, takeTravellers
	arena.kit.Setup = func(s *tactus.Server) {
		if s.AddWorld("cave", cave.constructor(r), cave.world); setup != nil {
			setup(s)
		}
	}
	play(t, arena, func(t *testing.T, s *stage) { test(t, &trip{s, r}) })
}

func (g *game) transfer(to session.Target, carried proto.Message, names ...string) error {
	var players []*world.Player
	for _, name := range names {
		players = append(players, g.player(name))
	}
	return g.Transfer(to, carried, players...)
}

// transfer returns once the oldest arena has started a transfer.
func (s *trip) transfer(to session.Target, carried proto.Message, names ...string) {
	s.inTick(func(g *game) { expect(s.t, "Transfer", g.transfer(to, carried, names...), nil) })
}

// expectIn checks where the clients find themselves, once everything has settled.
func (s *trip) expectIn(kind string, players ...*tactustest.Player) {
	s.t.Helper()
	s.Advance(3 * time.Second)
	s.Settle()
	for _, p := range players {
		w, _ := p.World()
		expect(s.t, "the world of "+p.Identity().Name, w.Kind, kind)
	}
}

func sorted(events []string) []string { return slices.Sorted(slices.Values(events)) }

func TestATransferMovesAGroupOnItsConnectionsWithWhatItCarries(t *testing.T) {
	greet := func(_ *game, p *world.Player) error {
		p.Send(&testpb.Note{Number: 1})
		return nil
	}
	travel(t, script{}, script{join: greet, world: world.Config{ServerCreated: true}}, func(t *testing.T, s *trip) {
		ann, bob, cy := s.Join("arena", "Ann"), s.Join("arena", "Bob"), s.Join("arena", "Cy")
		told, bodies := diary(ann), bodiesOf(ann)
		s.transfer(session.Target{Kind: "cave", Private: true, Labels: map[string]string{"depth": "3"}}, lamp, "Ann", "Bob")
		s.expectIn("cave", ann, bob)
		s.expectIn("arena", cy)

		expectEvents(t, s.cave.seen(""), "start", "join Ann", "join Bob", "arrive [Ann Bob] from arena with lamp")
		expectEvents(t, sorted(s.seen("leave", "drop", "failed")), "leave Ann: transferred", "leave Bob: transferred")
		expectEvents(t, told.seen(""), "view of cave")
		expectEvents(t, notesOf(ann), "note 1")
		expect(t, "bodies in view", bodies.Len(), 2)
		expect(t, "the label", tactustest.GameOf[*game](ann).Label("depth"), "3")
		expect(t, "closed connections", len(s.Stats().Closed), 0)

		must(t, ann.SendInput(&testpb.Move{Dx: 2}))
		s.Settle()
		mine := bodies.Mine()
		expect(t, "x after an input", mine.X, 2)
	})
}

func TestPacketsSentAcrossATransferAreEachHandledOnceAndInOrder(t *testing.T) {
	arena := script{note: func(g *game, p *world.Player, note *testpb.Note) error {
		if p.Send(note); note.Number == 10 {
			return g.Transfer(anyCave, nil, p)
		}
		return nil
	}}
	travel(t, arena, script{note: echo}, func(t *testing.T, s *trip) {
		ann := s.Join("arena", "Ann")
		for i := range uint32(2000) {
			if must(t, ann.Send(&testpb.Note{Number: i + 1})); i == 1900 {
				s.Advance(period)
			}
		}
		s.expectIn("cave", ann)
		expectEvents(t, append(s.seen("note"), s.cave.seen("note")...), notesUpTo(2000)...)
		expectEvents(t, notesOf(ann), notesUpTo(2000)...)
	})
}

func TestARefusedTransferLeavesTheWholeGroupWhereItWas(t *testing.T) {
	refuseBob := func(_ *game, p *world.Player) error {
		if p.Send(&testpb.Note{}); p.Name() == "Bob" {
			return world.Refuse("Too young")
		}
		return nil
	}
	firstCave, oneSeat := session.Target{Kind: "cave", Key: "1"}, world.Config{Standing: 1, Capacity: 1}
	for name, c := range map[string]struct {
		cave    script
		to      session.Target
		carried proto.Message
		want    string
		visits  int // players who were let in before the refusal
	}{
		"unknown kind":       {script{}, session.Target{Kind: "moon"}, lamp, "lamp: unknown_world", 0},
		"unknown key":        {script{}, firstCave, lamp, "lamp: unknown_world", 0},
		"full":               {script{world: oneSeat}, firstCave, lamp, "lamp: world_full", 0},
		"too many":           {script{world: oneSeat}, anyCave, nil, ": world_full", 0},
		"the same world":     {script{}, arenaAt("1"), lamp, "lamp: refused", 0},
		"one is refused":     {script{join: refuseBob}, anyCave, lamp, "lamp: refused", 1},
		"the load is":        {script{}, anyCave, &testpb.Item{Name: "bomb"}, "bomb: refused", 2},
		"the handler fails":  {script{}, anyCave, &testpb.Item{Name: "bug"}, "bug: internal", 2},
		"no handler":         {script{}, anyCave, &testpb.Note{}, ": unhandled", 0},
		"it fails to start":  {script{start: func(*game) { panic("no map") }}, anyCave, lamp, "lamp: unknown_world", 0},
		"it ends as it does": {script{start: func(g *game) { g.End("Closed") }}, anyCave, lamp, "lamp: unknown_world", 0},
	} {
		t.Run(name, func(t *testing.T) {
			travel(t, script{kit: allowPanics, world: oneStanding}, c.cave, func(t *testing.T, s *trip) {
				ann, bob := s.Join("arena", "Ann"), s.Join("arena", "Bob")
				told := diary(ann)
				s.transfer(c.to, c.carried, "Ann", "Bob")
				s.expectIn("arena", ann, bob)
				failed := strings.Replace(fmt.Sprint(s.seen("failed", "leave")), "world_ended", "unknown_world", 1) // a world may end before or after it is asked
				expect(t, "the arena's events", failed, "[failed [Ann Bob] with "+c.want+"]")
				expect(t, "leaves from the cave", len(s.cave.seen("leave")), c.visits)
				expectEvents(t, append(told.seen(""), notesOf(ann)...))
				expect(t, "players", s.Stats().Players, 2)
				expect(t, "on the way", s.game().player("Ann").Transferring(), false)

				s.transfer(newArena, nil, "Ann")
				s.expectIn("arena", ann)
				expectEvents(t, s.seen("leave"), "leave Ann: transferred")
			})
		})
	}
}

func TestAMistakenTransferFailsAtOnce(t *testing.T) {
	travel(t, script{}, script{}, func(t *testing.T, s *trip) {
		ann := s.Join("arena", "Ann")
		s.Join("arena", "Bob")
		var errs []error
		s.inTick(func(g *game) {
			errs = []error{
				g.transfer(anyCave, nil), g.transfer(anyCave, nil, "Bob", "Nobody"), g.transfer(anyCave, nil, "Bob", "Bob"),
				g.transfer(arenaFor(kilobyte), nil, "Bob"), g.transfer(anyCave, nil, "Ann"), g.transfer(anyCave, nil, "Bob", "Ann"),
			}
		})
		s.expectIn("cave", ann)
		for i, want := range []string{"needs a player", "this world's players", "Bob is on the way", "128 bytes", "<nil>", "Ann is on the way"} {
			expectText(t, fmt.Sprint(errs[i]), want)
		}
		expectEvents(t, s.cave.seen("join"), "join Ann")
	})
}

func TestATransferToItsOwnKindFindsAnotherWorld(t *testing.T) {
	travel(t, script{}, script{}, func(t *testing.T, s *trip) {
		ann := s.Join("arena", "Ann")
		s.transfer(anyArena, lamp, "Ann")
		s.expectIn("arena", ann)
		expect(t, "occupancy", s.occupancy(), "[0 1]")
	})
}

func TestAPlayerWhoIsAwayIsTransferredAndComesBackThere(t *testing.T) {
	travel(t, script{}, script{}, func(t *testing.T, s *trip) {
		ann, bob := s.Join("arena", "Ann"), s.Join("arena", "Bob")
		bob.SetLink(linkDown)
		ann.SetLink(linkDown)
		sendNotes(t, ann, 1)
		s.Advance(10 * time.Second)
		s.transfer(anyCave, lamp, "Ann", "Bob")
		s.cut(ann, time.Second)
		s.Advance(28 * time.Second) // Bob's 30 s began with the drop, not the transfer
		expectEvents(t, sorted(s.cave.seen("drop")), "drop Ann", "drop Bob")
		expectEvents(t, s.cave.seen("return", "note", "leave"), "return Ann", "note 1", "leave Bob: lost")
		bob.Close()
		s.expectIn("cave", ann)
	})
}

func TestAKickOnArrivalEndsTheSession(t *testing.T) {
	travel(t, script{}, script{}, func(t *testing.T, s *trip) {
		ann, bob := s.Join("arena", "Ann"), s.Join("arena", "Bob")
		s.transfer(anyCave, &testpb.Item{Name: "forgery"}, "Ann", "Bob")
		s.expectIn("cave", bob)
		expectCause(t, ann.Err(), session.Kicked, "Forger")
		expectEvents(t, s.cave.seen("leave"), "leave Ann: kicked")
		expect(t, "players", s.Stats().Players, 1)
	})
}
