package table

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/shape"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/store"
)

// A migration copies every table to new spaces, and leaves the old ones to the record that it has
// replaced. So putting that record back undoes the migration, and all that has happened since.

// Converter takes messages from an older version, and the shapes that it saved them with, to this build's.
type Converter func(version uint32, shapes []*storagepb.Shape, slots []shape.Slot) error

// Slots returns a slot for each type of message that a head's tables have.
func Slots(head *storagepb.Tables) (slots []shape.Slot) {
	for _, t := range head.GetTables() {
		what := fmt.Sprintf("table %q", t.GetName())
		if t.GetName() == Timers {
			what = "a saved timer"
		}
		for i := range t.GetTypes() {
			slots = append(slots, shape.Rows(what, t, i))
		}
	}
	return slots
}

// Migrate has upkeep copy the tables of a record, while convert runs the game's hook on their [Slots].
func Migrate(head *storagepb.Tables, version uint32, shapes []*storagepb.Shape, convert func() error) error {
	for _, t := range head.GetTables() {
		head.Kept = append(head.Kept, spacesOf(t)...)
		if t.GetSource() == nil { // or else an earlier copy is unfinished, and this one starts over from its source
			t.Source = &storagepb.RowTable_Source{Space: t.GetSpace(), Version: version, Types: slices.Clone(t.GetTypes())}
			for _, s := range shapes {
				encoded, _ := proto.Marshal(s) // it has been decoded
				t.Source.Shapes = append(t.Source.Shapes, encoded)
			}
		}
		t.Space, t.Source.Next = newSpace(head), nil
	}
	if err := convert(); err != nil {
		return err
	}
	for _, t := range head.GetTables() {
		for _, index := range t.GetIndexes() {
			switch {
			case t.GetSource().GetConverted() || index.GetBuilding():
				restart(head, index)
			case index.GetSource() == 0:
				index.Source, index.Space = index.GetSpace(), newSpace(head)
			default:
				index.Space, index.Next = newSpace(head), nil
			}
		}
	}
	return nil
}

func (s *Set) copyRows(ctx context.Context, t *storagepb.RowTable, convert Converter) error {
	source := t.GetSource()
	done, err := s.walk(ctx, source.GetSpace(), &source.Next, func(chunk []store.Row) error {
		if source.GetConverted() {
			if err := convertRows(t, chunk, convert); err != nil {
				return err
			}
		}
		s.setAll(t.GetSpace(), chunk)
		return nil
	})
	if done {
		t.Source = nil
	}
	return err
}

func (s *Set) copyIndex(ctx context.Context, index *storagepb.Index) error {
	done, err := s.walk(ctx, index.GetSource(), &index.Next, func(chunk []store.Row) error {
		s.setAll(index.GetSpace(), chunk)
		return nil
	})
	if done {
		index.Source, index.Next = 0, nil
	}
	return err
}

func (s *Set) setAll(space uint64, rows []store.Row) {
	for _, row := range rows {
		s.set(prefix(space)+row.Key, append([]byte{}, row.Value...))
	}
}

// convertRows replaces the values of rows. A damaged one stays so.
func convertRows(t *storagepb.RowTable, rows []store.Row, convert Converter) error {
	source := t.GetSource()
	shapes := make([]*storagepb.Shape, len(source.GetShapes()))
	for i, encoded := range source.GetShapes() {
		shapes[i] = new(storagepb.Shape)
		if err := proto.Unmarshal(encoded, shapes[i]); err != nil {
			return fmt.Errorf("the shapes of table %q are damaged: %w", t.GetName(), err)
		}
	}
	var slots []shape.Slot
	unpacked := make([]*storagepb.SavedTimer, len(rows))
	for i, row := range rows {
		if unpacked[i] = unpack(t.GetName(), source.GetTypes()[0], row.Value); unpacked[i] != nil {
			slots = append(slots, shape.Body(place(t.GetName(), row.Key), unpacked[i].GetMessage()))
		}
	}
	if err := convert(source.GetVersion(), shapes, slots); err != nil {
		return err
	}
	for i, row := range unpacked {
		switch name := string(row.GetMessage().MessageName()); {
		case row == nil:
		case !slices.Contains(t.GetTypes(), name):
			return fmt.Errorf("the migration has left %s a %s, and not a %s", place(t.GetName(), rows[i].Key), name, t.GetTypes()[0])
		case t.GetName() == Timers:
			rows[i].Value, _ = proto.Marshal(row) // it has been decoded
		default:
			rows[i].Value = row.GetMessage().GetValue()
		}
	}
	return nil
}

// unpack gives any row the form of a timer, whose message names its type. It returns nil for a damaged one.
func unpack(table, rowType string, value []byte) *storagepb.SavedTimer {
	row := new(storagepb.SavedTimer)
	if table != Timers {
		row.Message = &anypb.Any{TypeUrl: "/" + rowType, Value: value}
	}
	if string(value) == damaged || table == Timers && (proto.Unmarshal(value, row) != nil || row.GetMessage() == nil) {
		return nil
	}
	return row
}

// TakeBack returns the head of a record that a migration has replaced, for it to replace the current one again.
func TakeBack(old, current *storagepb.Tables) *storagepb.Tables {
	head := &storagepb.Tables{
		Tables: old.GetTables(), Kept: old.GetKept(),
		LastSpace: max(old.GetLastSpace(), current.GetLastSpace()), Discarded: slices.Clone(current.GetDiscarded()),
	}
	needed := append(spacesOf(old.GetTables()...), old.GetKept()...)
	for _, space := range append(spacesOf(current.GetTables()...), current.GetKept()...) {
		if !slices.Contains(needed, space) {
			head.Discarded = append(head.Discarded, space)
		}
	}
	return head
}

// Forget discards the spaces that migrations have left behind, except those that are still being copied.
func Forget(head *storagepb.Tables) {
	if head == nil {
		return
	}
	var sources []uint64
	for _, t := range head.GetTables() {
		sources = append(sources, t.GetSource().GetSpace())
		for _, index := range t.GetIndexes() {
			sources = append(sources, index.GetSource())
		}
	}
	kept := head.GetKept()
	head.Kept = nil
	for _, space := range kept {
		if slices.Contains(sources, space) {
			head.Kept = append(head.Kept, space)
		} else {
			head.Discarded = append(head.Discarded, space)
		}
	}
}
