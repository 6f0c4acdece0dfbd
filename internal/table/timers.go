package table

import (
	"context"
	"encoding/binary"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/storagepb"
)

// Timers is the name of the table of a service's saved timers.
const Timers = ""

// TimerTable has a [storagepb.SavedTimer] under each timer's name.
type TimerTable struct {
	*Table
	byDue *Index
}

// First returns the timer that is due first, without reading the store. Due is zero if there is none, or upkeep comes first.
func (t TimerTable) First() (name string, due int64) {
	index, err := t.byDue.ready()
	if err != nil || index.Count == 0 || t.set.broken[index.Space] {
		return "", 0
	}
	return t.byDue.keyOf(index.FirstEntry), int64(binary.BigEndian.Uint64(index.FirstEntry) ^ signBit)
}

// PassOver takes the first timer out of the order, and leaves its row as it is.
func (t TimerTable) PassOver(ctx context.Context) error {
	t.set.begin()
	index, err := t.byDue.ready()
	if err != nil {
		return err
	}
	return index.change(ctx, index.FirstEntry, false)
}

// typeIn returns the type that the record must have a shape of, for a row.
func typeIn(row proto.Message) string {
	if timer, ok := row.(*storagepb.SavedTimer); ok {
		return string(timer.GetMessage().MessageName())
	}
	return string(proto.MessageName(row))
}
