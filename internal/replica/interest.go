package replica

import (
	"math/bits"
	"slices"
)

// sightsBlock is the step in which a view's memory grows, so that ordinary play never
// grows it. A world with fewer entities needs less.
const sightsBlock = 256

// look brings a viewer's sights up to date, and lists the entities that its client must drop.
// Both the old sights and the candidates are sorted by key, so one merge finds
// what enters, stays and leaves.
func (b *builder) look(tables []*Table, v *Viewer) {
	v.UpdateViewpoint()
	before := v.view.sights
	b.sights = b.sights[:0]
	entities := 0
	for _, t := range tables {
		entities += len(t.entities)
		b.findCandidates(t, v)
		for word, candidates := range b.candidates {
			for ; candidates != 0; candidates &= candidates - 1 {
				e := t.entities[word<<6|bits.TrailingZeros64(candidates)]
				for ; len(before) > 0 && before[0].key <= e.key && before[0].entity != e; before = before[1:] {
					b.drop(before[0])
				}
				stays := len(before) > 0 && before[0].key == e.key
				if !t.shows(e, v, stays) {
					continue
				}
				if stays {
					b.sights, before = append(b.sights, before[0]), before[1:]
				} else {
					b.sights = append(b.sights, sight{key: e.key, entity: e})
				}
				if s, role := &b.sights[len(b.sights)-1], v.roleOf(e); role != s.role {
					s.role, s.base = role, 0
				}
			}
		}
	}
	for _, s := range before {
		b.drop(s)
	}
	room := min((len(b.sights)/sightsBlock+1)*sightsBlock, entities)
	v.view.sights = append(slices.Grow(v.view.sights[:0], room), b.sights...)
}

func (b *builder) drop(s sight) {
	if s.held {
		b.left = append(b.left, uint32(s.key))
	}
}

// findCandidates sets a bit for each entity of the table that is near enough, or the viewer's own.
func (b *builder) findCandidates(t *Table, v *Viewer) {
	b.candidates = resize(b.candidates, (len(t.entities)+63)/64)
	switch {
	case t.Visibility == OwnerOnly:
	case t.Radius == 0:
		for word := range b.candidates {
			b.candidates[word] = 1<<(len(t.entities)-word<<6) - 1
		}
	case v.placed:
		if t.grid.stale {
			t.grid.fill(t.entities, t.Radius+t.Hysteresis)
		}
		t.grid.mark(b.candidates, v.x, v.y, t.Radius+t.Hysteresis)
	}
	for _, e := range v.owned {
		if e.table == t {
			b.candidates[e.index>>6] |= 1 << (e.index & 63)
		}
	}
}

// shows reports whether the viewer sees a candidate.
func (t *Table) shows(e *Entity, v *Viewer, inView bool) bool {
	switch {
	case e.dead || !e.captured():
		return false
	case e.owner == v:
		return !e.handed
	case !inView && t.Hysteresis > 0 && !v.near(e, t.Radius):
		return false
	default:
		return t.Filter == nil || t.Filter(v, e)
	}
}

func (v *Viewer) near(e *Entity, radius float32) bool {
	return v.placed && distanceSquared(e.x, e.y, v.x, v.y) <= float64(radius)*float64(radius)
}
