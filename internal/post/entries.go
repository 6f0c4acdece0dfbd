package post

import (
	"container/list"
	"iter"
	"time"
)

// entry is a letter in a ledger. Only the letter is saved.
type entry struct {
	letter  *Letter
	version uint64 // the change that must be saved before it goes
	due     time.Time
	pause   time.Duration

	// These are of a letter in the outbox.
	attempts int
	cleared  bool   // a save that follows its last attempt has been asked for
	setback  string // why its receiver last failed
}

// entries are found by their letters' ids, and kept oldest first.
type entries struct {
	order list.List
	byID  map[string]*list.Element
}

func (es *entries) len() int { return len(es.byID) }

func (es *entries) get(id string) *entry {
	if element := es.byID[id]; element != nil {
		return entryAt(element)
	}
	return nil
}

// put adds an entry, or replaces the one with its id.
func (es *entries) put(e *entry) {
	id := e.letter.GetId()
	switch {
	case es.byID[id] != nil:
		es.byID[id].Value = e
	case es.byID == nil:
		es.byID = map[string]*list.Element{id: es.order.PushBack(e)}
	default:
		es.byID[id] = es.order.PushBack(e)
	}
}

func (es *entries) remove(id string) {
	if element := es.byID[id]; element != nil {
		es.order.Remove(element)
		delete(es.byID, id)
	}
}

func (es *entries) all() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for element := es.order.Front(); element != nil; element = element.Next() {
			if !yield(entryAt(element)) {
				return
			}
		}
	}
}

func (es *entries) letters() (letters []*Letter) {
	for e := range es.all() {
		letters = append(letters, e.letter)
	}
	return letters
}

func entryAt(element *list.Element) *entry {
	e, _ := element.Value.(*entry)
	return e
}
