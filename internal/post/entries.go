package post

import (
	"container/list"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/storagepb"
)

// entry is a letter in a ledger. Only the letter and its place are saved.
type entry struct {
	letter  *Letter // nil once the entry is removed or replaced
	place   uint64
	version uint64 // the change that must be saved before it goes
	due     time.Time
	pause   time.Duration

	// These are of a letter in the outbox.
	attempts int
	cleared  bool    // a save that follows its last attempt has been asked for
	setback  string  // why its receiver last failed
	window   *window // in which it has a place, if any
	answered uint64  // that window's count at its last attempt
}

// entries are found by their letters' ids, and kept oldest first.
type entries struct {
	order     list.List
	byID      map[string]*list.Element
	lastPlace uint64
	// changed has the ids that no save has been given yet, and for each whether the store may have its row.
	changed map[string]bool
	// unconfirmed has those that have been given to a save, until one succeeds.
	unconfirmed map[string]bool
}

func (es *entries) len() int { return len(es.byID) }

func (es *entries) get(id string) *entry {
	if element := es.byID[id]; element != nil {
		return entryAt(element)
	}
	return nil
}

// put adds an entry, or replaces the one with its id.
func (es *entries) put(e *entry) *entry {
	id := e.letter.GetId()
	old := es.get(id)
	es.touch(id, old != nil)
	if old != nil {
		e.place, old.letter, es.byID[id].Value = old.place, nil, e
		return e
	}
	if es.byID == nil {
		es.byID = map[string]*list.Element{}
	}
	es.lastPlace++
	e.place, es.byID[id] = es.lastPlace, es.order.PushBack(e)
	return e
}

// load adds an entry that the store may have, though not as it is now.
func (es *entries) load(letter *Letter) *entry {
	es.touch(letter.GetId(), true)
	return es.put(&entry{letter: letter})
}

func (es *entries) remove(id string) {
	element := es.byID[id]
	if element == nil {
		return
	}
	entryAt(element).letter = nil
	es.order.Remove(element)
	delete(es.byID, id)
	if es.touch(id, true); !es.changed[id] {
		delete(es.changed, id)
	}
}

func (es *entries) touch(id string, stored bool) {
	if es.changed == nil {
		es.changed = map[string]bool{}
	}
	if _, known := es.changed[id]; !known {
		es.changed[id] = stored
	}
}

// takeChanges returns, by id, what a save must write. That is nil for an entry which is gone.
func (es *entries) takeChanges() iter.Seq2[string, *storagepb.LedgerEntry] {
	if es.unconfirmed == nil {
		es.unconfirmed = es.changed
	} else {
		maps.Copy(es.unconfirmed, es.changed)
	}
	es.changed = nil
	return func(yield func(string, *storagepb.LedgerEntry) bool) {
		for _, id := range slices.Sorted(maps.Keys(es.unconfirmed)) {
			var saved *storagepb.LedgerEntry
			if e := es.get(id); e != nil {
				saved = &storagepb.LedgerEntry{Place: e.place, Letter: e.letter}
			}
			if !yield(id, saved) {
				return
			}
		}
	}
}

func (es *entries) oldest() *entry {
	if es.len() == 0 {
		return nil
	}
	return entryAt(es.order.Front())
}

func (es *entries) letters() (letters []*Letter) {
	for element := es.order.Front(); element != nil; element = element.Next() {
		letters = append(letters, entryAt(element).letter)
	}
	return letters
}

func entryAt(element *list.Element) *entry {
	e, _ := element.Value.(*entry)
	return e
}
