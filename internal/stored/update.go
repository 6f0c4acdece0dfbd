// Package stored lays a world's checkpoint, and any ledger, out as a head and parts, so that a save
// writes only what has changed. Parts are rows. The head counts them, so one that is missing is noticed.
package stored

import (
	"fmt"
	"iter"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/store"
)

// How the keys of parts start. A number or a letter's id follows.
const (
	partRows    = "part/"
	changesRows = partRows + "changes/"
	letterRows  = partRows + "letter/"
	receiptRows = partRows + "receipt/"
)

func changesRow(number int) string { return fmt.Sprintf("%s%08d", changesRows, number) }

// Service makes a service's record the head of r, and adds the changes to its ledger.
func Service(r *store.Record, head *storagepb.Service, ledger *post.Ledger) (err error) {
	var u Update
	u.addLedger(ledger)
	if head.Ledger = ledger.Head(); !ledger.Empty() {
		head.Parts = &storagepb.Parts{Entries: uint32(ledger.Len())}
	}
	_, err = u.Encode(r, head)
	return err
}

// Update is what one save does to a record's parts. It shares no memory that an actor will change.
type Update struct {
	put  []part
	drop []string
}

type part struct {
	key     string
	message proto.Message
}

func (u *Update) addLedger(l *post.Ledger) {
	outbox, receipts := l.TakeChanges()
	u.addEntries(letterRows, outbox)
	u.addEntries(receiptRows, receipts)
}

func (u *Update) addEntries(prefix string, entries iter.Seq2[string, *storagepb.LedgerEntry]) {
	for id, e := range entries {
		if e == nil {
			u.drop = append(u.drop, prefix+id)
		} else {
			u.put = append(u.put, part{prefix + id, e})
		}
	}
}

// Encode puts the update and its head into a record. It returns the size of a world's changes in it.
func (u *Update) Encode(r *store.Record, head proto.Message) (changes int, err error) {
	r.Drop = append(r.Drop, u.drop...)
	for _, p := range u.put {
		value, err := seal.Encode(p.message)
		if err != nil {
			return 0, err
		}
		if _, is := p.message.(*storagepb.Changes); is {
			changes = len(value)
		}
		r.Put = append(r.Put, store.Row{Key: p.key, Value: value})
	}
	r.Data, err = seal.Encode(head)
	return changes, err
}
