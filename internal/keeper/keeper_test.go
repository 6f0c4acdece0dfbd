package keeper_test

import (
	"context"
	"io"
	"testing"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/host"
	"github.com/tactus-go/tactus/internal/keeper"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/stored"
	"github.com/tactus-go/tactus/store"
)

var mine = &event.Actor{Address: post.Address{Kind: "mine", Key: "1"}}

const (
	mineRecord = "world/mine/1"
	rot        = "rot" // the value of a row that fails the store's checksum
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// disk keeps the last record that was saved, and lets something happen before the next read of rows.
type disk struct {
	store.Store
	last       store.Record
	beforeRows func()
}

func (d *disk) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	d.last = record
	return d.Store.Save(ctx, name, epoch, record)
}

func (d *disk) Rows(ctx context.Context, name string, r store.Range) ([]store.Row, error) {
	if act := d.beforeRows; act != nil {
		d.beforeRows = nil
		act()
	}
	rows, err := d.Store.Rows(ctx, name, r)
	for _, row := range rows {
		if string(row.Value) == rot {
			return nil, &store.DamagedRowError{Key: row.Key}
		}
	}
	return rows, err
}

func (d *disk) keeper() keeper.Keeper {
	return keeper.Keeper{Store: d, Persist: func(ctx context.Context, use func(context.Context) error) error { return use(ctx) }}
}

// takeOver makes the first save of a world that has moved here, in which the last seat is taken and some letters are on their way.
func (d *disk) takeOver(seat uint64, letters int) host.Written {
	ledger := post.NewLedger(&storagepb.Ledger{Origin: "mine"})
	for range letters {
		ledger.Send(&post.Letter{To: post.Address{Kind: "bank"}.Proto()})
	}
	head := &storagepb.Checkpoint{LastSeat: seat, Ledger: ledger.Head()}
	update := new(stored.Chain).Add(head, &storagepb.Changes{Players: []*storagepb.Player{{Seat: seat}}}, ledger)
	return d.keeper().Write(host.Write{World: mine, Checkpoint: head, Update: update, Inherited: true})
}

func (d *disk) expect(t *testing.T, seat uint64, letters int) {
	t.Helper()
	l := d.keeper().Load(t.Context(), host.Load{World: mine})
	must(t, l.Err)
	if c := l.Checkpoint; c.GetLastSeat() != seat || c.GetPlayers()[0].GetSeat() != seat || len(c.GetLedger().GetOutbox()) != letters {
		t.Errorf("want seat %d and %d letters in %v", seat, letters, c)
	}
	if epoch, _, _ := d.Read(t.Context(), mineRecord); epoch != l.Epoch {
		t.Errorf("it was loaded under epoch %d, and the record has %d", l.Epoch, epoch)
	}
}

// hiccup fails its first deletion.
type hiccup struct {
	store.Store
	over bool
}

func (h *hiccup) Delete(ctx context.Context, name string, epoch uint64) error {
	if !h.over {
		h.over = true
		return io.ErrUnexpectedEOF
	}
	return h.Store.Delete(ctx, name, epoch)
}

func TestALoadThatFindsNothingLeavesNothingToSweep(t *testing.T) {
	twice := func(ctx context.Context, use func(context.Context) error) error {
		if use(ctx) == nil {
			return nil
		}
		return use(ctx)
	}
	k := keeper.Keeper{Store: &hiccup{Store: store.NewMemory()}, Persist: twice}
	must(t, k.Load(t.Context(), host.Load{World: mine}).Err)
	if names, err := k.Sweep(t.Context()); len(names) > 0 || err != nil {
		t.Errorf("a sweep finds %q: %v", names, err)
	}
}

func TestALoadNeverJoinsOneSavesHeadWithAnothersRows(t *testing.T) {
	for letters := range 2 {
		d := &disk{Store: store.NewMemory()}
		must(t, d.takeOver(1, 0).Err)
		d.beforeRows = func() { must(t, d.takeOver(2, letters).Err) }
		d.expect(t, 2, letters)
	}
}

func TestAWorldThatHasMovedHereMendsItsRecord(t *testing.T) {
	for name, harm := range map[string]func(*store.Record){
		"no rows":           func(r *store.Record) { r.Put, r.Drop = nil, []string{r.Put[0].Key, r.Put[1].Key} },
		"an unreadable row": func(r *store.Record) { r.Put[0].Value = nil },
		"damaged rows":      func(r *store.Record) { r.Put[0].Value, r.Put[1].Value = []byte(rot), []byte(rot) },
		"a garbled head":    func(r *store.Record) { r.Data = []byte("garbled") },
	} {
		t.Run(name, func(t *testing.T) {
			d := &disk{Store: store.NewMemory()}
			epoch := d.takeOver(1, 1).Epoch
			harm(&d.last)
			must(t, d.Save(t.Context(), mineRecord, epoch, d.last))
			must(t, d.takeOver(2, 0).Err)
			d.expect(t, 2, 0)
		})
	}
}
