package service_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

func (r *rig) expectEmptyLedgers() {
	r.t.Helper()
	must(r.t, r.Shutdown())
	r.store.expectEmptyLedgers(r.t)
}

func (s *faultyStore) expectEmptyLedgers(t *testing.T) {
	t.Helper()
	for _, name := range s.names() {
		checkpoint, record := new(storagepb.Checkpoint), new(storagepb.Service)
		if data := s.data(name); len(data) > 0 && strings.HasPrefix(name, "world/") {
			must(t, seal.Decode(data, checkpoint))
		} else if len(data) > 0 {
			must(t, seal.Decode(data, record))
		}
		for _, l := range []*storagepb.Ledger{checkpoint.GetLedger(), record.GetLedger()} {
			if len(l.GetOutbox())+len(l.GetReceipts()) > 0 {
				t.Errorf("the ledger of %s still holds %v", name, l)
			}
		}
	}
}

func (r *rig) expectWorlds(want int) {
	r.t.Helper()
	if got := r.Stats().Worlds; got != want {
		r.t.Errorf("%d worlds exist, want %d", got, want)
	}
}

func TestAnEndedWorldStaysForItsLedgerAndIsNeverAGameAgain(t *testing.T) {
	r := newDepot()
	r.run(t, func(t *testing.T) {
		at := r.open(session.Target{Kind: "room", New: true})
		r.store.always("claim service", mishap{fails: true})
		r.in(at, func(w *world.World) { w.SendDurable(desk, &item{Name: "gem"}); w.End("Over") })
		r.expect("room ended")

		for _, interrupt := range []func(){func() {}, func() { r.Crash(); r.Start() }, r.restart} {
			interrupt()
			r.ship(room1, at, "ring")
			r.in(at, func(*world.World) { r.note("a receiver ran") })
			r.Advance(10 * time.Second)
			r.expect("ring back from room: world_ended")
			_, err := ask[*note](r.Server, at, new(note))
			expectRefusal(t, err, session.WorldEnded, "")
			expectRefusal(t, r.connect("Ann").Join(session.Target{Kind: at.Kind, Key: at.Key}), session.UnknownWorld, "")
			if r.expectWorlds(3); len(r.Worlds()) != 2 {
				t.Errorf("the running worlds are %v", r.Worlds())
			}
		}

		r.store.misbehave(nil)
		r.Advance(20 * time.Second)
		r.expect("desk took gem")
		r.expectWorlds(2)
		r.expectNoRecords()
	})
}

func TestAWorldWhoseDeleteFailedAfterCommittingStillBounces(t *testing.T) {
	r := newDepot()
	r.run(t, func(*testing.T) {
		at := r.open(session.Target{Kind: "room", New: true})
		r.Advance(time.Minute + time.Second) // it has a record
		r.store.once("delete", mishap{fails: true, committed: true})
		r.in(at, func(w *world.World) { w.End("Over") })
		r.ship(room1, at, "ring")
		r.Advance(20 * time.Second)
		r.expect("room ended", "ring back from room: world_ended")
		r.expectWorlds(2)
		r.expectNoRecords()
	})
}

func TestADurableMessageWaitsForAWorldThatCouldNotBeRestored(t *testing.T) {
	r := newDepot()
	r.run(t, func(*testing.T) {
		at := r.open(session.Target{Kind: "room", New: true})
		must(t, r.Shutdown())
		r.store.always("claim world/"+at.String(), mishap{fails: true})
		r.Start()
		r.ship(room1, at, "gem")
		r.Advance(time.Minute)
		r.expect()

		r.store.once("claim world/"+at.String(), mishap{fails: true}) // one failure is not enough to keep it down
		r.restart()
		r.Advance(time.Minute)
		r.expect("room took gem")
	})
}
