package client

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/replica"
)

// change is a call of OnEnter or OnChange that waits for the lock to be released.
type change[T proto.Message] struct {
	row     *row[T]
	entered bool
	before  T
}

func (t *Table[T]) reconcile() {
	if t.predictor != nil {
		t.predictor.reconcile()
	}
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

// merge walks the rows and the view's entities together. Both are sorted by id.
func (t *Table[T]) merge(v *view) error {
	source, err := t.sourceIn(v)
	if source == nil {
		return err
	}
	known := len(t.rows)
	t.mine = nil
	for _, r := range t.rows {
		r.gone = true
	}
	next := 0
	for _, e := range source.Entities {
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
	r.source, r.owned, r.gone = e, e.Owned(), false
	if e.IsAvatar() {
		t.mine = r
		if t.predictor != nil {
			t.predictor.latest = stamp{tick: e.Tick, input: e.Input, jumps: e.Jumps}
		}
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

func (t *Table[T]) sourceIn(v *view) (*replica.CopiedTable, error) {
	i := slices.IndexFunc(v.Tables, func(source *replica.CopiedTable) bool { return source.Name == t.name })
	if i < 0 {
		return nil, nil //nolint:nilnil // this world has no such table
	}
	var zero T
	source, descriptor := v.Tables[i], zero.ProtoReflect().Descriptor()
	if source.Type != string(descriptor.FullName()) {
		return nil, fmt.Errorf("table %q holds %s, but the client declared it with %s", t.name, source.Type, descriptor.FullName())
	}
	if t.floats == nil {
		t.floats = source.Floats(descriptor)
	}
	return source, nil
}

func (t *Table[T]) prune(all bool) {
	var left []*row[T]
	t.rows = slices.DeleteFunc(t.rows, func(r *row[T]) bool {
		if (r.gone || all) && t.onLeave != nil {
			left = append(left, r)
		}
		return r.gone || all
	})
	if all {
		t.mine, t.floats = nil, nil
		if t.predictor != nil {
			t.predictor.reset()
		}
	}
	for _, r := range left {
		if t.onLeave != nil {
			t.onLeave(r.id, r.state)
		}
	}
}
