package world

import (
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/sim"
)

// Single is one message that lasts as long as its world, such as a score board.
type Single[T proto.Message] struct{ table *Table[T] }

// NewSingle declares a single message, which is Public or ServerOnly. It starts empty.
func NewSingle[T proto.Message](w *World, name string, visibility Visibility) *Single[T] {
	table := newImplicitTable[T](w, name, visibility)
	w.core().Declare("single "+name, func() error {
		if visibility == OwnerOnly {
			return errors.New("a single message has no owner: use NewPerPlayer")
		}
		if visibility == GroupOnly {
			return errors.New("a single message has no group: use a table, with an entity for each group")
		}
		w.core().BeforeStart(func() {
			if table.Len() == 0 {
				table.Spawn(newMessage[T]())
			}
		})
		return nil
	})
	return &Single[T]{table}
}

// Get returns the message, to read or to change.
func (s *Single[T]) Get() T {
	for _, m := range s.table.All() {
		return m
	}
	panic("tactus: a single message does not exist before Start")
}

// PerPlayer is one message for each player, from its join to its leave, such as a hand of cards.
type PerPlayer[T proto.Message] struct{ table *Table[T] }

// NewPerPlayer declares a message for each player, who owns it. Each starts empty.
func NewPerPlayer[T proto.Message](w *World, name string, visibility Visibility) *PerPlayer[T] {
	table := newImplicitTable[T](w, name, visibility)
	w.core().BeforeJoin(func(p *sim.Player) {
		if table.IDOf((*Player)(p)) == 0 {
			table.SpawnFor((*Player)(p), newMessage[T]())
		}
	})
	return &PerPlayer[T]{table}
}

// Of returns a player's message, to read or to change, or nil if the player has left.
func (s *PerPlayer[T]) Of(p *Player) T { return s.table.Of(p) }

func newImplicitTable[T proto.Message](w *World, name string, visibility Visibility) *Table[T] {
	w.core().MarkImplicit(name)
	return NewTable(w, name, TableConfig[T]{Visibility: visibility})
}
