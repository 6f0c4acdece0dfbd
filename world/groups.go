package world

import (
	"iter"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/wire"
)

// Group returns the player's group, or "".
func (p *Player) Group() string { return p.core().Viewer().Group() }

// SetGroup puts the player in a group of this world, such as a team, or with "" in none.
// Any name makes a group. The player gets the group-only fields and entities of that
// group, and loses those of the one before.
func (p *Player) SetGroup(group string) { p.core().Viewer().SetGroup(wire.Text(group)) }

// Group returns an entity's group: the one that it was given, or else its owner's, or "".
func (t *Table[T]) Group(id ID) (group string) {
	t.with(id, func(e *replica.Entity) { group = e.Group() })
	return group
}

// SetGroup gives an entity to a group, whoever owns it, and reports whether it exists.
// With "" it goes by its owner's group, as every entity does at first.
func (t *Table[T]) SetGroup(id ID, group string) bool {
	return t.with(id, func(e *replica.Entity) { e.SetGroup(wire.Text(group)) })
}

// OwnedBy returns the entities that a player owns in this table, in the order in which it got
// them. It costs the same in a table of any size. The loop may spawn, despawn and change owners.
func (t *Table[T]) OwnedBy(p *Player) iter.Seq2[ID, T] {
	return func(yield func(ID, T) bool) {
		for e := range p.core().Viewer().Owned(t.core) {
			more := yield(e.ID(), stateOf[T](e))
			if e.Return(replica.Fetched); !more {
				return
			}
		}
	}
}
