package host

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/tactus-go/tactus/internal/custody"
	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/stored"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
)

// shutdownAttempts is how many times a world tries the store at shutdown.
const shutdownAttempts = 3

var (
	// ErrUnloaded means that the node has stopped, or lost its store to another, before it could load a world.
	ErrUnloaded = errors.New("the world was not loaded")
	errUnsaved  = &session.Error{Code: session.Timeout, Reason: "The server could not save that in time: it may or may not take effect"}
)

// A world's tasks, which package keeper does, and their outcomes.
type (
	// Load takes over the world's record.
	Load struct {
		World    *event.Actor
		Standing bool // or an empty record is deleted
	}
	// Loaded has no checkpoint if the record was empty.
	Loaded struct {
		Epoch      uint64
		Checkpoint *storagepb.Checkpoint
		Parts      []string // the keys of the rows that it came from
		Err        error
	}
	// Write saves a checkpoint or, without one, deletes the record.
	Write struct {
		World      *event.Actor
		Checkpoint *storagepb.Checkpoint // its head
		Update     stored.Update
		Epoch      uint64 // zero if the record must be claimed first
		Inherited  bool   // it may then have data that is this world's
		Routine    bool   // nobody waits for it, so it yields to other writes
		Handover
		version uint64 // of the ledger
	}
	// Hurry says that a routine write has come to be waited for.
	Hurry struct{ World *event.Actor }
	// Written has the Write, with the epoch and the handover that a claim has added.
	Written struct {
		Write
		Size int // of the changes
		Err  error
	}
)

// Handover is what a world's first save on a node does about the record that it finds.
type Handover struct {
	Replaced []store.Row // by a migration, and to be kept
	Stale    []string    // the keys of its parts
}

// saves is a world's state as regards the store. One write is in flight at a time.
type saves struct {
	// inherited says that the world has moved here, and has not been saved since. Its ledger
	// may be ahead of the store's, so nothing in it goes out yet.
	inherited   bool
	epoch       uint64 // zero until the record is claimed
	writing     bool
	routine     bool // the write in flight is, and has not been hurried
	asked       bool // by SaveSoon
	lastSave    time.Time
	retryAt     time.Time
	current     bool     // a checkpoint has been taken since the players went
	deleting    bool     // a delete has been tried, and may have worked even if it failed
	failures    int      // at shutdown
	handover    Handover // until a save has succeeded
	chain       stored.Chain
	marks       sim.Marks // as of the chain's last row
	unconfirmed []confirmation
}

// confirmation is the reply to a request whose handler has sent durably. It goes to
// the session once that is saved, so that no player is told of what a crash could undo.
type confirmation struct {
	session  *event.Actor
	result   wire.Result
	version  uint64 // of the ledger
	deadline time.Time
}

// SaveSoon makes a checkpoint due.
func (h *Host) SaveSoon() { h.lastSave, h.asked = time.Time{}, true }

// SaveIsDue reports whether no checkpoint has been taken since SaveSoon, or since a save has failed.
func (h *Host) SaveIsDue() bool { return h.lastSave.IsZero() }

// saveIsAwaited reports whether more than the clock asks for the next save.
func (h *Host) saveIsAwaited() bool {
	return h.asked || h.inherited || h.phase != running || h.move != nil || h.world.Ledger().Unsaved()
}

// hurry keeps a save that is waited for from standing behind a routine one.
func (h *Host) hurry() {
	if h.routine && h.saveIsAwaited() {
		h.routine = false
		h.out.Do(Hurry{World: h.self})
	}
}

// save has what has changed written, unless the store is busy or has just failed.
func (h *Host) save() {
	if !h.config.Kind.Saved || h.writing || h.now.Before(h.retryAt) {
		return
	}
	h.routine = !h.saveIsAwaited()
	h.writing, h.lastSave, h.current, h.asked = true, h.now, true, false
	h.handover.Replaced = append(h.handover.Replaced, h.world.TakeReplaced()...)
	if h.chain.MustFold() {
		h.marks = sim.Marks{}
	}
	ledger := h.world.Ledger()
	head, changes := h.world.Changes(&h.marks)
	h.out.Do(Write{
		World: h.self, Checkpoint: head, Update: h.chain.Add(head, changes, ledger), Handover: h.handover,
		Epoch: h.epoch, Inherited: h.inherited, Routine: h.routine, version: ledger.Version(),
	})
}

func (h *Host) written(w Written) {
	h.writing, h.routine, h.epoch, h.handover = false, false, w.Epoch, w.Handover
	taken, deleted := errors.Is(w.Err, store.ErrFenced), w.Checkpoint == nil
	switch {
	case w.Err == nil:
		h.world.Ledger().Saved(w.version)
		h.deleting, h.inherited, h.handover = false, false, Handover{}
		if deleted {
			h.epoch = 0
		} else {
			h.chain.Saved(w.Size)
		}
	case taken && h.deleting && !deleted: // the record is gone; a save must claim it anew
		h.epoch, h.deleting, h.current = 0, false, false
	case taken:
		h.Counters.FailedSaves.Add(1)
		if !errors.Is(w.Err, mesh.ErrLost) && !errors.Is(w.Err, custody.ErrOusted) { // that is logged once for all
			h.world.Log().Error("another server has claimed this world, so it stops here")
		}
		h.abandon()
	default:
		h.saveFailed(w.Err)
	}
}

func (h *Host) saveFailed(err error) {
	h.Counters.FailedSaves.Add(1)
	h.Report(slog.LevelError, "a world could not be saved, and will try again", "", err, "world", h.self.Address.String())
	h.current, h.lastSave, h.retryAt = false, time.Time{}, h.now.Add(patience.Retry)
	if h.shutdown != nil && h.phase == settling {
		h.failures++
	}
	if h.failures == shutdownAttempts {
		h.finish(event.Dormant, fmt.Errorf("the last checkpoint of world %s was not saved: %w", h.self.Address, err))
	}
}

// sendSaved sends what has waited for a save.
func (h *Host) sendSaved() {
	h.confirm()
	if !h.inherited {
		h.world.Ledger().Flush(h.now, h.Post)
	}
}

// confirm sends the replies that are saved, and gives up on those that have waited too long or, at the world's end here, on all.
func (h *Host) confirm() {
	for len(h.unconfirmed) > 0 {
		c := h.unconfirmed[0]
		if !h.world.Ledger().HasSaved(c.version) {
			if h.phase != finished && h.now.Before(c.deadline) {
				return
			}
			c.result = wire.Result{Failure: errUnsaved}
		}
		h.unconfirmed = h.unconfirmed[1:]
		h.out.Send(c.session, event.Confirmed{Result: c.result})
	}
}

// settleAccounts takes a world that has no players left to its end. One that has
// ended stays, in the store too, until no durable letter depends on it.
func (h *Host) settleAccounts() {
	ledger := h.world.Ledger()
	over := h.world.Ended() && ledger.Empty() && !h.inherited
	switch {
	case h.writing || h.now.Before(h.retryAt):
	case over && h.epoch == 0: // no crash can bring it back
		ledger.Saved(ledger.Version())
		h.sendSaved()
		h.finish(event.Gone, nil)
	case over:
		h.writing, h.deleting = true, true
		h.chain.Doubt()
		h.out.Do(Write{World: h.self, Epoch: h.epoch, Handover: h.handover, version: ledger.Version()})
	case h.config.Kind.Saved && (!h.current || ledger.Unsaved()):
		h.save()
	case h.shutdown != nil:
		h.finish(dormantIf(h.config.Kind.Saved), nil)
	}
}
