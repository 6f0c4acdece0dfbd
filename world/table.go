package world

import (
	"iter"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/sim"
)

// ID names an entity. It is unique in its world, and not used again before the
// counter wraps. Zero means none. It is a plain number, so that a protobuf field can hold one.
type ID = uint32

// Table holds entities of one type. Change them by plain assignment: the world
// finds what changed, and sends it to the players who see them.
type Table[T proto.Message] struct {
	world *sim.World
	core  *replica.Table
}

// NewTable declares a table. Clients find it by its name.
func NewTable[T proto.Message](w *World, name string, config TableConfig[T]) *Table[T] {
	return &Table[T]{world: w.core(), core: w.core().NewTable(config.untyped(name), config.check)}
}

// Spawn adds an entity. The table keeps the message itself as the entity's state.
func (t *Table[T]) Spawn(entity T) ID { return t.world.Spawn(t.core, entity).ID() }

// SpawnFor adds the entity that stands for a player in this table. The player
// owns it and, if the table has a Position, follows it.
func (t *Table[T]) SpawnFor(p *Player, entity T) ID {
	viewer := p.core().Owner()
	e := t.world.Spawn(t.core, entity)
	viewer.SetAvatar(e)
	p.Follow(e.ID())
	return e.ID()
}

// Despawn removes an entity, and reports whether it existed.
func (t *Table[T]) Despawn(id ID) bool { return t.with(id, (*replica.Entity).Despawn) }

// Get returns an entity, or nil.
func (t *Table[T]) Get(id ID) T { return stateOf[T](t.core.Get(id)) }

// Of returns the entity that stands for a player in this table, or nil.
func (t *Table[T]) Of(p *Player) T { return stateOf[T](p.core().Viewer().Avatar(t.core)) }

// IDOf returns the id of the entity that [Table.Of] returns, or zero.
func (t *Table[T]) IDOf(p *Player) ID {
	if e := p.core().Viewer().Avatar(t.core); e != nil {
		return e.ID()
	}
	return 0
}

// Len returns the number of entities.
func (t *Table[T]) Len() int { return t.core.Len() }

// All returns the entities, oldest first. The loop may spawn and despawn, and
// does not visit what it spawns.
func (t *Table[T]) All() iter.Seq2[ID, T] {
	return func(yield func(ID, T) bool) {
		// A game's package cannot inline the core's iterator, and so would allocate for each loop.
		for _, e := range t.core.Entities() {
			if e.Dead() {
				continue
			}
			more := yield(e.ID(), stateOf[T](e))
			if e.Return(replica.Fetched); !more {
				return
			}
		}
	}
}

// Owner returns an entity's owner, or nil.
func (t *Table[T]) Owner(id ID) *Player {
	if e := t.core.Get(id); e != nil {
		return (*Player)(sim.PlayerOf(e.Owner()))
	}
	return nil
}

// SetOwner gives an entity to a player, or with nil to nobody, and reports whether
// it exists. The owner always sees it, with its owner-only fields and exact floats.
// It stands for the player in this table if no other does.
func (t *Table[T]) SetOwner(id ID, p *Player) bool {
	return t.with(id, func(e *replica.Entity) { e.SetOwner(p.core().Owner()) })
}

// Teleport marks this tick's move of an entity as a jump, so that clients do not
// draw it sliding there. It reports whether the entity exists.
func (t *Table[T]) Teleport(id ID) bool { return t.with(id, (*replica.Entity).Teleport) }

// AsSeenBy returns a copy of an entity as a player was drawing it when it sent the
// packet or input being handled, or nil if the entity no longer exists. It looks
// no further back than [TableConfig.Rewind], whatever the client claims. For the
// player's own entities it gives the present.
func (t *Table[T]) AsSeenBy(p *Player, id ID) (entity T) {
	t.with(id, func(e *replica.Entity) { entity = post.As[T](t.world.AsSeenBy(p.core(), e)) })
	return entity
}

func (t *Table[T]) with(id ID, do func(*replica.Entity)) bool {
	e := t.core.Get(id)
	if e != nil {
		do(e)
	}
	return e != nil
}

func stateOf[T proto.Message](e *replica.Entity) (state T) {
	if e != nil {
		e.Lend(replica.Fetched)
		state = post.As[T](e.Message)
	}
	return state
}
