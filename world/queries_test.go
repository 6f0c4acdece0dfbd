package world_test

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

type body = *testpb.Body

func flat(b body) (x, y float32) { return b.X, b.Y }

// queries is what a table and a view of it share.
type queries interface {
	Within(world.Point, float32) iter.Seq2[world.ID, body]
	InBox(_, _ world.Point) iter.Seq2[world.ID, body]
	Nearest(world.Point, float32, func(world.ID, body) bool) (world.ID, body)
	Along(_, _ world.Point, radius float32) iter.Seq[world.Hit[body]]
}

func idsOf(entities iter.Seq2[world.ID, body]) (ids []world.ID) {
	for id := range entities {
		ids = append(ids, id)
	}
	return ids
}

// space is a test's own record of where entities are. Reading it fetches nothing from their table.
type space struct {
	random *rand.Rand
	deep   bool // whether a body's team is its height
	fresh  bool // whether the table is promised NoKeptPointers
	ids    []world.ID
	bodies map[world.ID]body
}

func (s *space) config() bodyConfig {
	config := bodyConfig{Position: flat, Rewind: 300 * ms, NoKeptPointers: s.fresh}
	if s.deep {
		config.Z = func(b body) float32 { return float32(b.Team) }
	}
	return config
}

func (s *space) point() world.Point {
	p := world.Point{X: s.random.Float32() * 1000, Y: s.random.Float32() * 1000, Z: float32(s.random.IntN(300))}
	if s.random.IntN(4) == 0 { // on a lattice, for ties and edges
		p = world.Point{X: float32(s.random.IntN(20) * 50), Y: float32(s.random.IntN(20) * 50)}
	}
	return p
}

func (s *space) move(b body) {
	switch p := s.point(); s.random.IntN(100) {
	case 0:
		b.X = []float32{float32(math.NaN()), float32(math.Inf(1)), -3e38, 1e12}[s.random.IntN(4)]
	case 1, 2, 3, 4, 5, 6, 7, 8:
		b.X, b.Y, b.Team = p.X, p.Y, uint32(p.Z)
	default:
		b.X, b.Y = b.X+s.random.Float32()*20-10, b.Y+s.random.Float32()*20-10
	}
}

func (s *space) spawn(table *world.Table[body]) {
	p := s.point()
	b := &testpb.Body{X: p.X, Y: p.Y, Team: uint32(p.Z)}
	id := table.Spawn(b)
	s.ids, s.bodies[id] = append(s.ids, id), b
}

func (s *space) vector(p world.Point) [3]float64 {
	if !s.deep {
		p.Z = 0
	}
	return [3]float64{float64(p.X), float64(p.Y), float64(p.Z)}
}

// compare makes each kind of query, and holds it to a look at every one of the bodies.
func (s *space) compare(t *testing.T, q queries, bodies map[world.ID]body) {
	t.Helper()
	p, other, radius := s.point(), s.point(), []float32{0, 20, 50, 100, 400, float32(math.Inf(1))}[s.random.IntN(6)]
	a, b, r := s.vector(p), s.vector(other), float64(radius)
	var within, boxed, along []world.ID
	var nearest world.ID
	least, entries := math.Inf(1), map[world.ID]float64{}
	for _, id := range s.ids {
		e := bodies[id]
		if e == nil || math.IsNaN(float64(e.X-e.X)) {
			continue
		}
		inBox, square, ahead, length := true, 0.0, 0.0, 0.0
		for i, v := range s.vector(world.Point{X: e.X, Y: e.Y, Z: float32(e.Team)}) {
			inBox = inBox && v >= min(a[i], b[i]) && v <= max(a[i], b[i])
			square, ahead, length = square+(v-a[i])*(v-a[i]), ahead+(v-a[i])*(b[i]-a[i]), length+(b[i]-a[i])*(b[i]-a[i])
		}
		if inBox {
			boxed = append(boxed, id)
		}
		if square <= r*r {
			within = append(within, id)
			if id%3 == 0 && math.Sqrt(square) < least {
				nearest, least = id, math.Sqrt(square)
			}
		}
		const girth = 17.3
		entry := (ahead - math.Sqrt(ahead*ahead-length*(square-girth*girth))) / math.Sqrt(length)
		if square <= girth*girth {
			entry = 0
		}
		if entry >= 0 && entry <= math.Sqrt(length) && square < 1e20 {
			along, entries[id] = append(along, id), entry
		}
	}
	check(t, fmt.Sprint("within ", radius, " of ", p), idsOf(q.Within(p, radius)), within)
	check(t, fmt.Sprint("the box of ", p, other), idsOf(q.InBox(p, other)), boxed)
	found, _ := q.Nearest(p, radius, func(id world.ID, _ body) bool { return id%3 == 0 })
	check(t, fmt.Sprint("the nearest to ", p), found, nearest)

	hits := slices.Collect(q.Along(p, other, 17.3))
	var met []world.ID
	for _, hit := range hits {
		met = append(met, hit.ID)
		check(t, "that a hit's distance is right", math.Abs(float64(hit.Distance)-entries[hit.ID]) < 0.01, true)
	}
	check(t, "that hits are in order", slices.IsSortedFunc(hits, func(a, b world.Hit[body]) int { return cmp.Compare(a.Distance, b.Distance) }), true)
	slices.Sort(met)
	check(t, fmt.Sprint("the ray of ", p, other), met, along)
}

// churn changes the table in one of the ways that games do, with queries before and between the changes.
func (s *space) churn(table *world.Table[body], query func()) {
	id := s.ids[s.random.IntN(len(s.ids))]
	switch s.random.IntN(6) {
	case 0:
		s.spawn(table)
	case 1:
		table.Despawn(id)
		delete(s.bodies, id)
	case 2:
		if kept := table.Get(id); kept != nil {
			query()
			query()
			kept.X, kept.Y = s.point().X, s.point().Y
		}
	case 3:
		for other, b := range table.All() {
			if s.move(b); other == id {
				query()
				s.move(b)
			}
		}
	default:
		for _, b := range table.Within(s.point(), 60) {
			if s.random.IntN(4) == 0 {
				query()
			}
			b.X = s.point().X
		}
	}
	query()
}

func TestEveryQueryFindsWhatBruteForceDoes(t *testing.T) {
	for seed := range uint64(8) {
		sp := &space{random: rand.New(rand.NewPCG(seed, 0)), deep: seed%2 == 1, fresh: seed < 4, bodies: map[world.ID]body{}}
		arena{bodies: sp.config()}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
			for range []int{30, 500}[seed/2%2] {
				sp.spawn(g.bodies)
			}
			for tick := 0; tick < 12 && !t.Failed(); tick++ {
				g.inUpdate(s, func() {
					sp.move(cmp.Or(sp.bodies[sp.ids[tick]], &testpb.Body{})) // by a pointer kept from an earlier tick
					for range 6 {
						sp.churn(g.bodies, func() { sp.compare(t, g.bodies, sp.bodies) })
					}
				})
			}
			if t.Failed() {
				t.Log("seed", seed)
			}
		})
	}
}

func TestAQuerySeesAMoveThroughAKeptPointer(t *testing.T) {
	arena{bodies: bodyConfig{Position: flat}}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		kept := &testpb.Body{}
		id := g.bodies.Spawn(kept)
		for i := range 1000 {
			g.bodies.Spawn(&testpb.Body{X: float32(i), Y: 100})
		}
		s.Advance(100 * ms)
		g.inUpdate(s, func() {
			for _, x := range []float32{200, 400} {
				kept.X = x
				check(t, "what is where it went", idsOf(g.bodies.Within(world.Point{X: x}, 1)), []world.ID{id})
			}
		})
	})
}

func TestQueriesWithNoKeptPointersReadWhatIsNear(t *testing.T) {
	reads := 0
	counted := func(b body) (x, y float32) { reads++; return flat(b) }
	arena{bodies: bodyConfig{Position: counted, NoKeptPointers: true}}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		for i := range 1000 {
			g.bodies.Spawn(&testpb.Body{X: float32(i)})
		}
		g.inUpdate(s, func() {
			idsOf(g.bodies.Within(world.Point{}, 2))
			reads = 0
			check(t, "how many are near", len(idsOf(g.bodies.Within(world.Point{X: 500}, 2))), 5)
			check(t, "that few positions were read", reads < 10, true)
		})
	})
}

func TestQueriesOfThePastFindWhatAsSeenByGives(t *testing.T) {
	for seed := range uint64(4) {
		sp := &space{random: rand.New(rand.NewPCG(seed, 0)), deep: seed%2 == 1, fresh: seed < 2, bodies: map[world.ID]body{}}
		var newest world.ID
		asked := 0
		arena{config: world.Config{TickRate: 20}, bodies: sp.config(), declare: func(g *game) {
			world.Handle(g.World, func(p *world.Player, _ *testpb.Command) error {
				seen := map[world.ID]body{}
				sp.move(g.bodies.Of(p))
				for _, id := range sp.ids {
					seen[id] = g.bodies.AsSeenBy(p, id)
				}
				for _, own := range g.bodies.OwnedBy(p) {
					own.Y = sp.point().Y
					seen[sp.ids[0]].Y = own.Y
				}
				newest = g.bodies.Spawn(&testpb.Body{X: 500, Y: 500}) // which nobody has seen
				for range 10 {
					sp.compare(t, g.bodies.SeenBy(p), seen)
				}
				check(t, "that the past differs", seen[sp.ids[1]].Y != sp.bodies[sp.ids[1]].Y, true)
				g.bodies.Despawn(newest)
				asked++
				return nil
			})
		}}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
			ann := g.join(s, "Ann")
			for range []int{300, 40}[seed%2] {
				sp.spawn(g.bodies)
			}
			g.bodies.SetOwner(sp.ids[0], ann.onServer)
			g.update = func() {
				for _, b := range g.bodies.All() {
					sp.move(b)
				}
			}
			ann.SetLink(tactustest.Link{Latency: 70 * ms})
			s.Advance(500 * ms)
			for range 5 {
				check(t, "the error", ann.Send(&testpb.Command{}), nil)
				s.Advance(130 * ms)
			}
			check(t, "the questions", asked, 5)
		})
	}
}

// flock moves each body by its neighbours, and also through pointers kept for longer than queries watch them.
func flock(g *game) {
	g.update = func() {
		for g.bodies.Len() < 300 {
			g.bodies.Spawn(&testpb.Body{X: g.Rand().Float32() * 500, Y: g.Rand().Float32() * 500})
		}
		var all []body
		for _, b := range g.bodies.All() {
			all = append(all, b)
		}
		for range 5 {
			b := all[g.Rand().IntN(len(all))]
			for id, near := range g.bodies.Within(world.Point{X: b.X, Y: b.Y}, 40) {
				b.Hp, near.Y = b.Hp*31+id, near.Y+1
			}
			b.X = g.Rand().Float32() * 500
		}
	}
}

func TestQueriesReplayExactlyAlsoFromACheckpoint(t *testing.T) {
	setup := arena{bodies: bodyConfig{Position: flat, NoKeptPointers: true}, declare: flock}.addTo
	tactustest.Run(t, tactustest.Config{Setup: setup, CheckDeterminism: true}, func(_ *testing.T, s *tactustest.Server) {
		s.Advance(time.Second / 2)
	})
}

func TestAQueryNamesWhatItsTableLacks(t *testing.T) {
	arena{}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		checkHolds(t, panicOf(func() { g.bodies.Nearest(world.Point{}, 1, nil) }), `"bodies"`, "TableConfig.Position")
		checkHolds(t, panicOf(func() { g.bodies.SeenBy(g.join(s, "Ann").onServer) }), `"bodies"`, "TableConfig.Rewind")
	})
}
