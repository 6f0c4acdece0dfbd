package client

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/step"
)

// change is a call of OnEnter or OnChange that waits for the lock to be released.
type change[T proto.Message] struct {
	row     *row[T]
	entered bool
	before  T
}

func (t *Table[T]) figures() *stage { return &t.stage }

func (t *Table[T]) owned(state step.State, stamps []stamp) (step.State, []stamp) {
	for _, r := range t.rows {
		if r.owned && !r.gone {
			state, stamps = append(state, step.Entity{Table: t.name, ID: r.id, Mine: r.stamp.mine, Message: r.state}), append(stamps, r.stamp)
		}
	}
	return state, stamps
}

func (t *Table[T]) announce() {
	changes := t.changes
	t.changes = nil
	for _, c := range changes {
		switch { // a function may have unset itself
		case c.entered && t.onEnter != nil:
			t.onEnter(c.row.id, c.row.state)
		case !c.entered && t.onChange != nil:
			t.onChange(c.row.id, c.before, c.row.state)
		}
	}
}

// merge takes in the view's entities, after any that left while a packet was waiting: its handler may look for them.
func (t *Table[T]) merge(v *view) error {
	if err := t.findSource(v); t.source == nil {
		return err
	}
	departed := t.source.TakeDeparted()
	t.stage.take(t.source, departed)
	for _, e := range departed {
		if !e.Awaited {
			continue
		}
		if err := t.mergeRows([]*replica.CopiedEntity{e}); err != nil {
			return err
		}
	}
	t.mine = nil
	for _, r := range t.rows {
		r.gone = true
	}
	return t.mergeRows(t.source.Entities)
}

// mergeRows walks the rows and some entities together. Both are sorted by id.
func (t *Table[T]) mergeRows(entities []*replica.CopiedEntity) error {
	if len(entities) == 0 {
		return nil
	}
	known := len(t.rows)
	next, _ := slices.BinarySearchFunc(t.rows, entities[0].ID, func(r *row[T], id ID) int { return cmp.Compare(r.id, id) })
	for _, e := range entities {
		for next < known && t.rows[next].id < e.ID {
			next++
		}
		c := change[T]{entered: next == known || t.rows[next].id != e.ID}
		if c.entered {
			c.row = &row[T]{id: e.ID, state: newMessage[T]()}
			t.rows = append(t.rows, c.row)
		} else {
			c.row = t.rows[next]
		}
		if notify, err := t.read(&c, e); err != nil {
			return err
		} else if notify {
			t.changes = append(t.changes, c)
		}
	}
	if len(t.rows) > known {
		slices.SortFunc(t.rows, func(a, b *row[T]) int { return cmp.Compare(a.id, b.id) })
	}
	return nil
}

// read brings a row up to date, and reports whether there is a function to tell.
func (t *Table[T]) read(c *change[T], e *replica.CopiedEntity) (notify bool, err error) {
	r := c.row
	r.owned, r.gone, r.awaited = e.Owned(), false, e.Until
	if r.owned {
		r.stamp = stamp{id: e.ID, mine: e.IsAvatar(), jumps: e.Jumps, origin: step.Origin(e.Origin), tick: e.Tick, input: e.Input}
	}
	if e.IsAvatar() {
		t.mine = r
	}
	if !c.entered && !e.Changed() {
		return false, nil
	}
	if notify = t.onEnter != nil; !c.entered {
		if notify = t.onChange != nil; notify {
			c.before = clone(r.state)
		}
	}
	return notify, e.ReadChanges(r.state)
}

func (t *Table[T]) findSource(v *view) error {
	i := slices.IndexFunc(v.Tables, func(source *replica.CopiedTable) bool { return source.Name == t.name })
	if i < 0 || t.source != nil {
		return nil
	}
	source, descriptor := v.Tables[i], t.stage.of.Type.Descriptor()
	if source.Type != string(descriptor.FullName()) {
		return fmt.Errorf("table %q holds %s, but the client declared it with %s", t.name, source.Type, descriptor.FullName())
	}
	t.source, t.stage.floats = source, source.Floats(descriptor)
	return nil
}

func (t *Table[T]) prune(heldFor uint64) {
	t.remove(func(r *row[T]) bool { return r.gone && (heldFor == 0 || r.awaited < heldFor) })
}

func (t *Table[T]) detach() {
	t.stage.present(true)
	t.mine, t.source = nil, nil
	t.remove(func(*row[T]) bool { return true })
}

func (t *Table[T]) remove(leaves func(*row[T]) bool) {
	var left []*row[T]
	t.rows = slices.DeleteFunc(t.rows, func(r *row[T]) bool {
		if leaves(r) && t.onLeave != nil {
			left = append(left, r)
		}
		return leaves(r)
	})
	for _, r := range left {
		if t.onLeave != nil {
			t.onLeave(r.id, r.state)
		}
	}
}
