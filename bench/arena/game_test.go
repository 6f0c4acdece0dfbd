package arena

import (
	"maps"
	"math"
	"strconv"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/bench/pb"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func play(t *testing.T, name string, test func(*testing.T, *tactustest.Server)) {
	t.Helper()
	scenario, err := Find(name)
	if err != nil {
		t.Fatal(err)
	}
	tactustest.Run(t, tactustest.Config{Setup: func(s *tactus.Server) { Add(s, scenario, TickRate, "") }}, test)
}

// entityOf returns a player's entity on the server.
func entityOf(p *tactustest.Player) *pb.Entity {
	g := tactustest.GameOf[*game](p)
	return g.entities.Of(g.w.Player(p.Identity().ID))
}

func near(got, want float32) bool { return math.Abs(float64(got-want)) < 0.01 }

func TestEachInputMovesAPlayerOneStep(t *testing.T) {
	const inputs, stride = 6, 6.0 * Speed / TickRate
	nan := float32(math.NaN())
	for name, c := range map[string]struct{ from, dx, dy, x, y, heading float32 }{
		"at its speed":         {from: 1000, dy: -1, x: 1000, y: 1000 - stride, heading: -math.Pi / 2},
		"up to the edge":       {from: 1995, dx: 1, dy: 1, x: Size, y: Size, heading: math.Pi / 4},
		"no faster if it lies": {from: 1000, dx: 50, dy: nan, x: 1000 + stride, y: 1000},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, "crowd", func(t *testing.T, s *tactustest.Server) {
				p := s.Join("crowd", "bot")
				e := entityOf(p)
				e.X, e.Y = c.from, c.from
				for range inputs {
					s.AdvanceTicks(1)
					if err := p.SendInput(&pb.Move{Dx: c.dx, Dy: c.dy}); err != nil {
						t.Fatal(err)
					}
				}
				s.Settle()
				if e := entityOf(p); !near(e.X, c.x) || !near(e.Y, c.y) || !near(e.Heading, c.heading) {
					t.Errorf("the player is at %v, want %v, %v, heading %v", e, c.x, c.y, c.heading)
				}
			})
		})
	}
}

func TestRoomsHoldEightPlayersWhoSeeOnlyEachOther(t *testing.T) {
	play(t, "rooms", func(t *testing.T, s *tactustest.Server) {
		var tables []*client.Table[*pb.Entity]
		for i := range 9 {
			tables = append(tables, client.NewTable[*pb.Entity](s.Join("rooms", "bot-"+strconv.Itoa(i)).Client, Table))
		}
		s.Settle()
		if first, last := tables[0].Len(), tables[8].Len(); first != 8 || last != 1 {
			t.Errorf("the first player sees %d entities and the ninth %d, want 8 and 1", first, last)
		}
	})
}

// moved returns the entities whose place changes in the next ticks.
func moved(s *tactustest.Server, ticks int) map[world.ID]bool {
	before := map[world.ID]*pb.Entity{}
	for id, e := range tactustest.Game[*game](s).entities.All() {
		before[id] = proto.CloneOf(e)
	}
	s.AdvanceTicks(ticks)
	ids := map[world.ID]bool{}
	for id, e := range tactustest.Game[*game](s).entities.All() {
		if e.X != before[id].X || e.Y != before[id].Y {
			ids[id] = true
		}
	}
	return ids
}

func TestADifferentQuarterOfTheNPCsWalksEachSecond(t *testing.T) {
	play(t, "field", func(t *testing.T, s *tactustest.Server) {
		s.Join("field", "bot")
		s.AdvanceTicks(TickRate - int(tactustest.Game[*game](s).w.Tick()%TickRate))
		for _, e := range tactustest.Game[*game](s).entities.All() {
			e.X, e.Y = Size/2, Size/2 // in a corner, one could walk without moving
		}
		all := map[world.ID]bool{}
		for second := range shifts {
			walkers := moved(s, TickRate)
			if len(walkers) != 500 {
				t.Errorf("%d NPCs walked in second %d, want 500", len(walkers), second)
			}
			maps.Copy(all, walkers)
		}
		if len(all) != 2000 {
			t.Errorf("%d NPCs had a turn, want 2000", len(all))
		}
	})
}

func TestAFreezeLastsUntilItsSenderLeaves(t *testing.T) {
	play(t, "field", func(t *testing.T, s *tactustest.Server) {
		s.Join("field", "bystander")
		p := s.Join("field", "freezer")
		if err := p.Send(&pb.Freeze{}); err != nil {
			t.Fatal(err)
		}
		s.Until("the truth arrives", func() bool { return len(tactustest.Received[*pb.Truth](p)) == 1 })
		if n := len(tactustest.Received[*pb.Truth](p)[0].Bodies); n != 2002 {
			t.Errorf("the truth has %d bodies, want 2002", n)
		}
		if n := len(moved(s, 5)); n != 0 {
			t.Errorf("%d entities moved in a frozen world", n)
		}
		if err := p.Leave(); err != nil {
			t.Fatal(err)
		}
		s.Advance(100 * time.Millisecond)
		if len(moved(s, 5)) == 0 {
			t.Error("the world is still frozen")
		}
	})
}
