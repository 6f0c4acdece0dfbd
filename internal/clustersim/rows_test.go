package clustersim

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/tactus-go/tactus/internal/directory"
	"github.com/tactus-go/tactus/internal/post"
	core "github.com/tactus-go/tactus/internal/service"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/table"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/store"
)

// escrow is where a wallet puts gold aside: in a saved timer, and then in a row. So
// a timer that fires twice, or a head without its rows, shows in the sum of the gold.
type escrow struct {
	*service.Service
	purse
	bags    *service.Table[*testpb.Score]
	largest service.Index[*testpb.Score]
}

func newEscrow(s *service.Service, p purse) escrow {
	e := escrow{Service: s, purse: p, bags: service.NewTable[*testpb.Score](s, "bags")}
	e.largest = service.NewIndex(e.bags, "points desc")
	service.Receive(s, func(ctx context.Context, held *testpb.Note) error { // its number is encoded as a score's points are
		p.node.s.count("timers")
		return e.bags.Put(ctx, rand.Text(), &testpb.Score{Points: held.GetNumber()})
	})
	return e
}

// turnOver takes the largest bag back, and puts other gold aside, for long enough that the wallet may stop meanwhile.
func (e escrow) turnOver(ctx context.Context) error {
	rows, err := e.largest.At(ctx, 0, 1)
	if err != nil {
		return err
	}
	for _, row := range rows {
		e.node.s.count("rows")
		e.gold().Points += row.Value.GetPoints()
		_ = e.bags.Delete(ctx, row.Key) // a failure undoes the handler
	}
	delay := e.node.s.upTo(pick(e.node.s, []time.Duration{time.Second, 25 * time.Second}))
	if e.node.s.resting { // a payment that comes late must not set a timer for after the end
		delay = 0
	}
	return e.SetTimerAfter(ctx, rand.Text(), delay, &testpb.Note{Number: e.spend().GetPoints()})
}

// savedTables returns nothing for a record that is not a wallet's.
func (s *simulation) savedTables(name string) (post.Address, []*storagepb.RowTable) {
	owner, address := post.ParseRecordName(name)
	if owner != post.ServiceRecord {
		return address, nil
	}
	record, _ := core.Inspector{Store: s.store}.Record(context.Background(), address) // the memory never fails
	return address, record.GetTables().GetTables()
}

// goldInRows also checks that a head counts the rows that the store has.
func (s *simulation) goldInRows(name string) (gold uint32) {
	address, tables := s.savedTables(name)
	for _, t := range tables {
		rows, _, _ := core.Inspector{Store: s.store}.Rows(context.Background(), address, t, table.Range{Limit: table.MaxPage})
		if count := uint64(len(rows)); count != t.GetCount() || count != t.GetIndexes()[0].GetCount() {
			s.fail([]string{address.String()}, "%s has %d rows, and its head says %v", name, count, t)
		}
		for _, row := range rows {
			gold += pointsOf(row.Message.GetValue())
		}
	}
	return gold
}

func (s *simulation) checkTimersHaveFired(name string) {
	if address, tables := s.savedTables(name); table.Find(&storagepb.Tables{Tables: tables}, table.Timers) != nil {
		s.fail([]string{address.String()}, "%s has timers that have not fired", name)
	}
}

func (n *node) poll(p directory.Poll) {
	polled := directory.Polled{Poll: p}
	polled.Records, polled.Err = n.store.Due(context.Background(), p.Until, p.Limit)
	n.Send(n.Directory, polled)
}

func (d disk) Due(_ context.Context, until time.Time, limit int) (names []string, err error) {
	err = d.call("", func() (err error) {
		names, err = d.Store.Due(context.Background(), until, limit)
		return err
	})
	return names, err
}

func (d disk) Get(_ context.Context, name string, keys []string) (rows []store.Row, err error) {
	err = d.call("", func() (err error) {
		rows, err = d.Store.Get(context.Background(), name, keys)
		return err
	})
	return rows, err
}

func (d disk) Rows(_ context.Context, name string, r store.Range) (rows []store.Row, err error) {
	err = d.call("", func() (err error) {
		rows, err = d.Store.Rows(context.Background(), name, r)
		return err
	})
	return rows, err
}
