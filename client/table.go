package client

import (
	"cmp"
	"iter"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/step"
)

// ID names an entity in its world. Zero means none.
type ID = uint32

// Table is the client's copy of the entities that it sees in one of the world's
// tables. The messages that it returns are its own: Update changes them in place.
type Table[T proto.Message] struct {
	client *Client
	name   string
	rows   []*row[T] // sorted by id
	mine   *row[T]
	source *replica.CopiedTable // nil in a world without this table
	stage  stage

	changes          []change[T] // merged, and not yet announced
	onEnter, onLeave func(ID, T)
	onChange         func(id ID, before, after T)
}

type row[T proto.Message] struct {
	id    ID
	state T
	stamp stamp
	owned bool
	// gone says that it has left. If packets were waiting by then, awaited is the tick at which it did.
	gone    bool
	awaited uint64
}

// NewTable declares the copy of a table, or of a single or per-player message.
// It is empty in a world that has no table of this name. Declaring it again returns the same table.
func NewTable[T proto.Message](c *Client, name string) *Table[T] {
	for _, declared := range c.tables {
		if t, ok := declared.(*Table[T]); ok && t.name == name {
			return t
		}
	}
	t := &Table[T]{client: c, name: name}
	var zero T
	t.stage = stage{client: c, of: step.Table{Name: name, Type: zero.ProtoReflect().Type()}}
	c.tables = append(c.tables, t)
	return t
}

// OnEnter sets a function for Update to call when an entity comes into view, and so into [Table.All].
func (t *Table[T]) OnEnter(entered func(id ID, entity T)) { t.onEnter = entered }

// OnChange sets a function for Update to call when an entity has changed.
func (t *Table[T]) OnChange(changed func(id ID, before, after T)) { t.onChange = changed }

// OnLeave sets a function for Update to call when an entity is despawned or goes out of view.
func (t *Table[T]) OnLeave(left func(id ID, entity T)) { t.onLeave = left }

func (t *Table[T]) find(id ID) *row[T] {
	i, found := slices.BinarySearchFunc(t.rows, id, func(r *row[T], id ID) int { return cmp.Compare(r.id, id) })
	if !found {
		return nil
	}
	return t.rows[i]
}

// Get returns an entity as the server last sent it, or nil.
func (t *Table[T]) Get(id ID) (entity T) {
	if r := t.find(id); r != nil {
		entity = r.state
	}
	return entity
}

// Len returns the number of entities.
func (t *Table[T]) Len() int { return len(t.rows) }

// All returns the entities by id.
func (t *Table[T]) All() iter.Seq2[ID, T] {
	return func(yield func(ID, T) bool) {
		for _, r := range t.rows {
			if !yield(r.id, r.state) {
				return
			}
		}
	}
}

// First returns the entity with the lowest id, or nil. It suits a single message.
func (t *Table[T]) First() (entity T) {
	if len(t.rows) > 0 {
		entity = t.rows[0].state
	}
	return entity
}

// Mine returns the entity that stands for the player in this table, or nil.
func (t *Table[T]) Mine() (entity T) {
	if t.mine != nil {
		entity = t.mine.state
	}
	return entity
}

// MyID returns the id of [Table.Mine], or zero.
func (t *Table[T]) MyID() ID {
	if t.mine == nil {
		return 0
	}
	return t.mine.id
}

// Owns reports whether the player owns an entity.
func (t *Table[T]) Owns(id ID) bool {
	r := t.find(id)
	return r != nil && r.owned
}
