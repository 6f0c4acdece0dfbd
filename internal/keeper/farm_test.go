package keeper_test

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

type bodies = world.Table[*testpb.Body]

// farm is a game that changes only when it is stirred, so no change is saved thanks to another.
type farm struct {
	*world.World
	world.UpdateFunc
	tables []*bodies
	hands  *world.PerPlayer[*testpb.Item]
	barn   *world.Single[*testpb.Everything]
}

func newFarm(w *world.World) *farm {
	position := func(b *testpb.Body) (x, y float32) { return b.X, b.Y }
	world.Receive(w, func(*testpb.Alarm) error { return nil })
	return &farm{
		World: w, UpdateFunc: func(time.Duration) {},
		tables: []*bodies{
			world.NewTable(w, "carts", world.TableConfig[*testpb.Body]{Position: position, Visibility: world.GroupOnly, KeepOnLeave: true}),
			world.NewTable(w, "hens", world.TableConfig[*testpb.Body]{Position: position, Rewind: time.Second}),
		},
		hands: world.NewPerPlayer[*testpb.Item](w, "hands", world.OwnerOnly),
		barn:  world.NewSingle[*testpb.Everything](w, "barn", world.ServerOnly),
	}
}

func pick[T any](r *rand.Rand, from []T) (one T) {
	if len(from) > 0 {
		one = from[r.IntN(len(from))]
	}
	return one
}

func ids(entities iter.Seq2[world.ID, *testpb.Body]) (all []world.ID) {
	for id := range entities {
		all = append(all, id)
	}
	return all
}

// stir makes one change.
func (g *farm) stir(r *rand.Rand) {
	core, table, group := (*sim.World)(g.World), pick(r, g.tables), pick(r, []string{"", "red", "blue"})
	p, id, n := pick(r, slices.Collect(g.Players())), pick(r, ids(table.All())), r.IntN(4)
	push := func(entities iter.Seq2[world.ID, *testpb.Body]) {
		for _, body := range entities {
			body.X = float32(n)
		}
	}
	join := func() { _ = core.Join(sim.Seat{Identity: session.Identity{ID: strconv.Itoa(n)}}) } // it may have a seat
	if p == nil {
		join()
		return
	}
	pick(r, []func(){
		join,
		func() { core.Leave((*sim.Player)(p), &session.Error{Code: session.Closed}) },
		func() { table.Spawn(&testpb.Body{X: 1, Y: 1}) },
		func() { table.SpawnFor(p, &testpb.Body{X: 2, Y: 2}) },
		func() { table.Despawn(id) },
		func() { table.SetOwner(id, p) },
		func() { table.SetOwner(id, nil) },
		func() { table.SetGroup(id, group) },
		func() { table.Teleport(id) },
		func() { p.SetGroup(group) },
		func() { push(table.OwnedBy(p)) },
		func() { push(table.Within(world.Point{X: 1, Y: 1}, 1)) },
		func() { g.hands.Of(p).Weight = int64(n) },
		func() { g.barn.Get().Bag = map[string]*testpb.Item{group: {Weight: int64(n)}} },
		func() { g.Every(time.Duration(1+n)*time.Second, &testpb.Alarm{Name: group}) },
		func() { g.Cancel(world.TimerID(1 + r.IntN(10))) },
		func() { g.SendDurable(world.Address{Kind: "bank", Key: "1"}, &testpb.Score{Points: uint32(n)}) },
	})()
}

// String is what the game can see of itself. It owes nothing to the code that saves.
func (g *farm) String() string {
	var b strings.Builder
	fmt.Fprintln(&b, g.Tick(), g.barn.Get())
	for _, table := range g.tables {
		for id, body := range table.All() {
			fmt.Fprintf(&b, "%d %v %q\n", id, body, table.Group(id))
		}
		for p := range g.Players() {
			fmt.Fprintf(&b, "%s %q %v %d %d\n", p.ID(), p.Group(), g.hands.Of(p), table.IDOf(p), ids(table.OwnedBy(p)))
		}
	}
	return b.String()
}
