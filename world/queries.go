package world

import (
	"fmt"
	"iter"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/sim"
)

// Point is a place. X and Y are as [TableConfig.Position] gives them. Z counts only in a table with a [TableConfig.Z].
type Point struct{ X, Y, Z float32 }

// Hit is an entity on a ray.
type Hit[T proto.Message] struct {
	ID     ID
	Entity T
	// Distance is how far the ray went before it met the entity. It is zero if it began there.
	Distance float32
}

// Within returns the entities no further than a radius from a point, oldest first.
//
// Like every query it needs [TableConfig.Position], and sees what this tick has moved, spawned and despawned.
// Its loop may do all of that, and make other queries. For many queries of a large table, see [TableConfig.NoKeptPointers].
func (t *Table[T]) Within(centre Point, radius float32) iter.Seq2[ID, T] {
	return View[T]{table: t}.Within(centre, radius)
}

// InBox returns the entities between two opposite corners, edges included, oldest first.
func (t *Table[T]) InBox(corner, opposite Point) iter.Seq2[ID, T] {
	return View[T]{table: t}.InBox(corner, opposite)
}

// Nearest returns the entity nearest to a point, and of equals the oldest, or zero and nil. It looks
// no further than a limit, which may be infinite. Accept, unless nil, says which count, and must change nothing.
func (t *Table[T]) Nearest(to Point, limit float32, accept func(ID, T) bool) (ID, T) {
	return View[T]{table: t}.Nearest(to, limit, accept)
}

// Along returns the entities that a ray meets between two points, in that order. Each counts as a ball of the radius.
func (t *Table[T]) Along(from, to Point, radius float32) iter.Seq[Hit[T]] {
	return View[T]{table: t}.Along(from, to, radius)
}

// SeenBy returns the table as a player was drawing it when it sent the packet or input being handled.
// It needs [TableConfig.Rewind].
func (t *Table[T]) SeenBy(p *Player) View[T] { return View[T]{t, sim.PastOf(p.core(), t.core)} }

// View is a table in a player's past. Its queries give copies, as [Table.AsSeenBy] does: to change
// an entity, get it by its id. They leave out what had yet to appear, and what has been despawned.
type View[T proto.Message] struct {
	table *Table[T]
	past  replica.Past // nil for the present
}

// Within is [Table.Within] in the view.
func (v View[T]) Within(centre Point, radius float32) iter.Seq2[ID, T] {
	return func(yield func(ID, T) bool) { v.each(replica.Ball(v.point(centre), float64(radius)), yield) }
}

// InBox is [Table.InBox] in the view.
func (v View[T]) InBox(corner, opposite Point) iter.Seq2[ID, T] {
	return func(yield func(ID, T) bool) { v.each(replica.Box(v.point(corner), v.point(opposite)), yield) }
}

// Nearest is [Table.Nearest] in the view.
func (v View[T]) Nearest(to Point, limit float32, accept func(ID, T) bool) (id ID, entity T) {
	m, found := v.table.core.Nearest(v.point(to), float64(limit), v.past, func(m replica.Match) bool {
		return accept == nil || accept(m.Entity.ID(), post.As[T](m.State))
	})
	if found {
		id, entity = m.Entity.ID(), post.As[T](m.State)
	}
	return id, entity
}

// Along is [Table.Along] in the view.
func (v View[T]) Along(from, to Point, radius float32) iter.Seq[Hit[T]] {
	return func(yield func(Hit[T]) bool) {
		ray := replica.Ray(v.point(from), v.point(to), float64(radius))
		v.table.core.Query(ray, v.past, func(m replica.Match) bool {
			return yield(Hit[T]{m.Entity.ID(), post.As[T](m.State), float32(m.Distance)})
		})
	}
}

// each keeps the work out of the iterators, so that a game's loop inlines them and allocates nothing.
func (v View[T]) each(region replica.Region, yield func(ID, T) bool) {
	v.table.core.Query(region, v.past, func(m replica.Match) bool { return yield(m.Entity.ID(), post.As[T](m.State)) })
}

func (v View[T]) point(p Point) replica.Point {
	t := v.table.core
	if t.Place == nil {
		panic(fmt.Errorf("tactus: a query cannot place the entities of table %q: set TableConfig.Position", t.Name))
	}
	if t.Flat {
		p.Z = 0
	}
	return replica.Point{float64(p.X), float64(p.Y), float64(p.Z)}
}
