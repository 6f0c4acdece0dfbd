package replica

import (
	"cmp"
	"slices"
)

// OwnedByAge returns a new list of the viewer's entities in a table, oldest first.
func (v *Viewer) OwnedByAge(t *Table) (in []*Entity) {
	for _, e := range v.owned {
		if e.table == t {
			in = append(in, e)
		}
	}
	slices.SortFunc(in, func(a, b *Entity) int { return cmp.Compare(a.key, b.key) })
	return in
}

// SetOrigin notes which of its owner's inputs spawned the entity, so that the owner's client knows it for
// the one that it predicted. That is forgotten with a new owner or a new view. No game can see it.
func (e *Entity) SetOrigin(origin uint64) { e.origin = origin }

// SettledInput returns the last input whose spawns the client takes to have come. Datagrams overtake the stream, but hardly by half a second.
func (c *Copy) SettledInput() uint64 {
	return max(c.streamInput, c.Input-min(c.Input, uint64(c.View.GetInputRate()/2)))
}
