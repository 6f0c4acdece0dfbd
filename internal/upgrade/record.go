package upgrade

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/table"
)

// record is a checkpoint or a service's record, with no game to read it.
type record interface {
	GetLedger() *storagepb.Ledger
	GetDealings() uint64
	message() proto.Message
	version() uint32
	isActive() bool
	// isEmpty reports whether it need not be stored.
	isEmpty() bool
	// adopt gives it the ledger of a later record.
	adopt(ledger *storagepb.Ledger, dealings uint64)
	// takeRows has it answer for the tables' rows that a later record has.
	takeRows(later record)
	// due is when its owner must be woken, or zero.
	due() time.Time
	// forget says that it no longer keeps what its migrations replaced.
	forget()
}

func decodeRecord(name string, data []byte) (record, error) {
	var r record = serviceRecord{new(storagepb.Service)}
	if owner, _ := post.ParseRecordName(name); owner == post.WorldRecord {
		r = checkpoint{new(storagepb.Checkpoint)}
	}
	if err := seal.Decode(data, r.message()); err != nil {
		return nil, refusal{err}
	}
	return r, nil
}

type checkpoint struct{ *storagepb.Checkpoint }

func (c checkpoint) message() proto.Message { return c.Checkpoint }
func (c checkpoint) version() uint32        { return c.GetGameVersion() }
func (checkpoint) isActive() bool           { return true }
func (checkpoint) isEmpty() bool            { return false }
func (checkpoint) takeRows(record)          {}
func (checkpoint) due() time.Time           { return time.Time{} }
func (checkpoint) forget()                  {}

// adopt frees the players of a transfer that has ended since.
func (c checkpoint) adopt(ledger *storagepb.Ledger, dealings uint64) {
	c.Ledger, c.Dealings = ledger, dealings
	for _, p := range c.GetPlayers() {
		if !slices.ContainsFunc(ledger.GetOutbox(), func(l *post.Letter) bool { return l.GetId() == p.GetTransfer() }) {
			p.Transfer = ""
		}
	}
}

type serviceRecord struct{ *storagepb.Service }

func (r serviceRecord) message() proto.Message { return r.Service }
func (r serviceRecord) version() uint32        { return r.GetVersion() }
func (r serviceRecord) isActive() bool         { return !post.NewLedger(r.GetLedger()).Empty() }

func (r serviceRecord) forget() {
	r.Migrated = false
	table.Forget(r.GetTables())
	r.wakeToFree()
}

func (r serviceRecord) takeRows(later record) {
	current, _ := later.(serviceRecord)
	r.Tables = table.TakeBack(r.GetTables(), current.GetTables())
	r.wakeToFree()
}

// wakeToFree leaves discarded rows to the service, which frees them in bounded steps.
func (r serviceRecord) wakeToFree() {
	if len(r.GetTables().GetDiscarded()) > 0 {
		r.Due = 1 // at once
	}
}

func (r serviceRecord) due() time.Time {
	if r.GetDue() == 0 {
		return time.Time{}
	}
	return time.UnixMicro(r.GetDue())
}

func (r serviceRecord) isEmpty() bool {
	return len(r.GetState().GetValue()) == 0 && !r.isActive() && !r.GetMigrated() && table.IsEmpty(r.GetTables()) && r.GetDue() == 0
}

func (r serviceRecord) adopt(ledger *storagepb.Ledger, dealings uint64) {
	r.Ledger, r.Dealings = ledger, dealings
}
