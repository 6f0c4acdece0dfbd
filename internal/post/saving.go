package post

import (
	"iter"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/shape"
	"github.com/tactus-go/tactus/internal/storagepb"
)

// Head returns what must be saved besides the entries.
func (l *Ledger) Head() *storagepb.Ledger {
	return &storagepb.Ledger{Origin: l.origin, LastNumber: l.lastNumber}
}

// Len returns the number of entries: the letters in the outbox, and the receipts.
func (l *Ledger) Len() int { return l.outbox.len() + l.receipts.len() }

// TakeChanges returns, by id, the entries that a save must write, or with nil, remove. They are returned
// again until Saved is called, so it does not matter whether a save that has failed took effect.
func (l *Ledger) TakeChanges() (outbox, receipts iter.Seq2[string, *storagepb.LedgerEntry]) {
	return l.outbox.takeChanges(), l.receipts.takeChanges()
}

// Slots returns a slot for each type of message in the outbox, for its shape to be saved.
func (l *Ledger) Slots() (slots []shape.Slot) {
	for _, url := range slices.Sorted(maps.Keys(l.types)) {
		slots = append(slots, shape.Body("a durable message", l.types[url].sample))
	}
	return slots
}

// tally counts the messages of one type that are not blank.
type tally struct {
	count  int
	sample *anypb.Any
}

// count adds a letter's messages to the tallies, or with -1, takes them away.
func (l *Ledger) count(letter *Letter, by int) {
	for _, m := range []*anypb.Any{letter.GetBody(), letter.GetTarget().GetParams()} {
		if len(m.GetValue()) == 0 {
			continue
		}
		url := m.GetTypeUrl()
		if l.types[url] = (tally{l.types[url].count + by, m}); l.types[url].count == 0 {
			delete(l.types, url)
		}
	}
}
