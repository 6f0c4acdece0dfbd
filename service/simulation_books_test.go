package service_test

import (
	"errors"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/store"
)

// books follows the gold in a store, as a server that started now would find it.
type books struct {
	accounts map[post.Address]*account
	// These are the lot's rows, by the message's id.
	parked map[string]*post.Parked
	bodies map[string][]byte
	err    error
}

// account is what one record holds.
type account struct {
	held     int64
	outbox   []*post.Letter
	accepted map[string]bool // by the attempt's id
}

func newBooks() *books {
	return &books{accounts: map[post.Address]*account{}, parked: map[string]*post.Parked{}, bodies: map[string][]byte{}}
}

// enter takes a save or, with nil, a delete.
func (b *books) enter(name string, record *store.Record) {
	owner, address := post.ParseRecordName(name)
	if record == nil {
		if delete(b.accounts, address); address == post.Lot {
			clear(b.parked)
		}
		return
	}
	checkpoint, service := new(storagepb.Checkpoint), new(storagepb.Service)
	if owner == post.WorldRecord && len(record.Data) > 0 {
		b.note(seal.Decode(record.Data, checkpoint))
	} else if owner == post.ServiceRecord {
		b.note(seal.Decode(record.Data, service))
	}
	a := &account{held: b.goldIn(service.GetState()), accepted: map[string]bool{}}
	for _, table := range checkpoint.GetTables() {
		for _, e := range table.GetEntities() {
			a.held += b.goldIn(&anypb.Any{TypeUrl: table.GetType(), Value: e.GetState()})
		}
	}
	for _, ledger := range []*storagepb.Ledger{checkpoint.GetLedger(), service.GetLedger()} {
		a.outbox = append(a.outbox, ledger.GetOutbox()...)
		for _, r := range ledger.GetReceipts() {
			a.accepted[r.GetId()] = r.GetRefusal() == nil
		}
	}
	b.accounts[address] = a
	b.enterRows(record)
}

func (b *books) enterRows(record *store.Record) {
	for _, key := range record.Drop {
		delete(b.parked, strings.TrimPrefix(key, "parked/"))
	}
	for _, row := range record.Put {
		switch sort, id, _ := strings.Cut(row.Key, "/"); sort {
		case "body":
			b.bodies[id] = row.Value
		case "parked":
			b.parked[id] = new(post.Parked)
			b.note(proto.Unmarshal(row.Value, b.parked[id]))
		}
	}
}

func (b *books) sum() (held, travelling, parked int64) {
	for _, a := range b.accounts {
		held += a.held
		for _, l := range a.outbox {
			if !b.accepted(l.GetTo(), l.GetId()) && !b.hasArrived(l.GetParked()) {
				travelling += b.goldIn(l.GetBody())
			}
		}
	}
	for id, p := range b.parked {
		if !b.hasArrived(p) {
			parked += b.goldIn(&anypb.Any{TypeUrl: p.GetType(), Value: b.bodies[id]})
		}
	}
	return held, travelling, parked
}

func (b *books) accepted(by *storagepb.Address, id string) bool {
	a := b.accounts[post.AddressOf(by)]
	return a != nil && a.accepted[id]
}

// hasArrived reports whether a parked message's attempt has taken effect, which the lot has yet to hear.
func (b *books) hasArrived(p *post.Parked) bool {
	if p.GetStep() == post.Return {
		return b.accepted(p.GetFrom(), post.AttemptID(p))
	}
	return b.accepted(p.GetTo(), post.AttemptID(p))
}

func (b *books) goldIn(body *anypb.Any) int64 {
	gold := new(item)
	if body.MessageIs(gold) {
		b.note(proto.Unmarshal(body.GetValue(), gold))
	}
	return gold.GetWeight()
}

func (b *books) note(err error) { b.err = errors.Join(b.err, err) }
