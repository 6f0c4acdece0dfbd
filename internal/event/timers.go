package event

import (
	"cmp"
	"time"

	"github.com/tidwall/btree"
)

// Timers gives a core many deadlines, each with an event. The zero value has none.
type Timers struct {
	byTime *btree.BTreeG[*timer]
	byKey  map[any]*timer
	last   uint64
}

type timer struct {
	at     time.Time
	number uint64
	key    any
	event  Event
}

// Set sets a timer, in place of the one with the same key.
func (t *Timers) Set(key any, at time.Time, e Event) {
	if t.byKey == nil {
		t.byKey = map[any]*timer{}
		t.byTime = btree.NewBTreeGOptions(func(a, b *timer) bool {
			return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.number, b.number)) < 0
		}, btree.Options{NoLocks: true})
	}
	t.Clear(key)
	t.last++
	t.byKey[key] = &timer{at, t.last, key, e}
	t.byTime.Set(t.byKey[key])
}

// Clear clears a timer, if it is set.
func (t *Timers) Clear(key any) {
	if set := t.byKey[key]; set != nil {
		delete(t.byKey, key)
		t.byTime.Delete(set)
	}
}

// Len returns how many are set.
func (t *Timers) Len() int { return len(t.byKey) }

// Deadline returns the time of the first, or zero.
func (t *Timers) Deadline() time.Time {
	if t.Len() == 0 {
		return time.Time{}
	}
	first, _ := t.byTime.Min()
	return first.at
}

// Take clears the first timer and returns its event, or nil if none is due.
func (t *Timers) Take(now time.Time) Event {
	if !Due(now, t.Deadline()) {
		return nil
	}
	first, _ := t.byTime.Min()
	t.Clear(first.key)
	return first.event
}
