package actors

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/store"
)

const (
	storeTimeout = 10 * time.Second
	storeRetry   = time.Second
	// storeAttempts is how many times a world tries the store at its start, and at shutdown.
	storeAttempts = 3
)

// keeper is a world actor's state as regards the store. One write is in flight at a time.
type keeper struct {
	// inherited says that the world has moved here, and has not been saved since. Its ledger
	// may be ahead of the store's, so nothing in it goes out yet.
	inherited bool
	epoch     uint64 // zero until the record is claimed
	writing   bool
	lastSave  time.Time
	retryAt   time.Time
	current   bool // a checkpoint has been taken since the players went
	deleting  bool // a delete has been tried, and may have worked even if it failed
	failures  int  // at shutdown
}

// saved is the outcome of a write.
type saved struct {
	own
	epoch     uint64
	version   uint64 // of the ledger
	inherited bool   // the record may have data that is this world's
	deleted   bool
	err       error
}

func (a *worldActor) recordName() string { return post.RecordName(post.WorldRecord, a.handle.address) }

// load takes over the world's record, and returns its checkpoint or nil. It blocks, but only a world
// that has nothing else to do yet. Only at the server's start does it give up on the store.
func (a *worldActor) load() (checkpoint *storagepb.Checkpoint, err error) {
	if !a.mayBeStored() {
		return nil, nil
	}
	var data []byte
	for attempt := 1; ; attempt++ {
		ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
		a.keeper.epoch, data, err = a.node.config.Store.Claim(ctx, a.recordName())
		givesUp := (attempt == storeAttempts || ctx.Err() != nil) && !a.node.started.Load()
		if cancel(); err == nil || givesUp || !pause(a.handle.ticking, storeRetry) {
			break
		}
		a.node.report(slog.LevelWarn, "a world cannot be loaded, and will try again", "", err, "world", a.handle.address.String())
	}
	if err != nil || len(data) == 0 {
		return nil, err
	}
	checkpoint = new(storagepb.Checkpoint)
	return checkpoint, seal.Decode(data, checkpoint)
}

// save takes a checkpoint, and writes it in the background, unless the store is busy or has just failed.
func (a *worldActor) save(now time.Time) {
	if k := &a.keeper; a.config.Kind.Saved && !k.writing && !now.Before(k.retryAt) && !a.handle.abandoned.Load() {
		k.writing, k.lastSave, k.current = true, now, true
		go a.write(a.core.Checkpoint(), &saved{epoch: k.epoch, version: a.core.Ledger().Version(), inherited: k.inherited})
	}
}

// write saves a checkpoint or, with nil, deletes the record. It runs beside the actor.
func (a *worldActor) write(checkpoint *storagepb.Checkpoint, outcome *saved) {
	defer a.node.send(a.handle.pid, outcome)
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	s, name := a.node.config.Store, a.recordName()
	if outcome.deleted = checkpoint == nil; outcome.deleted {
		outcome.err = s.Delete(ctx, name, outcome.epoch)
		return
	}
	var data []byte
	if outcome.epoch == 0 {
		outcome.epoch, outcome.err = a.claimRecord(ctx, outcome.inherited)
	}
	if outcome.err == nil {
		data, outcome.err = seal.Encode(checkpoint)
	}
	if outcome.err == nil {
		outcome.err = s.Save(ctx, name, outcome.epoch, store.Record{Data: data, Active: true})
	}
}

// claimRecord comes before a world's first save on this node.
func (a *worldActor) claimRecord(ctx context.Context, inherited bool) (uint64, error) {
	s, name := a.node.config.Store, a.recordName()
	epoch, data, err := s.Claim(ctx, name)
	if err == nil && len(data) == 0 && a.node.membership != nil {
		// If the lease ran out now, no sweep would know of the world, and its letters would bounce
		// while its checkpoint could still land. So the record is made active, and the lease checked again.
		if err = s.Save(ctx, name, epoch, store.Record{Active: true}); err == nil {
			epoch, data, err = s.Claim(ctx, name)
		}
	}
	switch {
	case err != nil:
		return 0, err
	case len(data) > 0 && !inherited: // the key was another world's
		return 0, store.ErrFenced
	default:
		return epoch, nil
	}
}

func (a *worldActor) saved(m *saved) {
	k := &a.keeper
	k.writing, k.epoch = false, m.epoch
	taken := errors.Is(m.err, store.ErrFenced)
	switch {
	case a.phase == finished:
	case m.err == nil:
		if a.core.Ledger().Saved(m.version); m.deleted {
			k.epoch = 0
		}
		k.deleting, k.inherited = false, false
	case taken && k.deleting: // the record is gone; a save must claim it anew
		k.epoch, k.deleting, k.current = 0, false, false
	case taken:
		a.node.counters.FailedSaves.Add(1)
		if !errors.Is(m.err, mesh.ErrLost) { // that is logged once for all
			a.core.Log().Error("another server has claimed this world, so it stops here")
		}
		a.abandon()
	default:
		a.node.counters.FailedSaves.Add(1)
		a.node.report(slog.LevelError, "a world could not be saved, and will try again", "", m.err, "world", a.handle.address.String())
		k.current, k.lastSave, k.retryAt = false, time.Time{}, time.Now().Add(storeRetry)
		if a.shutdown != nil && a.phase == closing {
			if k.failures++; k.failures == storeAttempts {
				a.handle.saveErr = fmt.Errorf("the last checkpoint of world %s was not saved: %w", a.handle.address, m.err)
				a.finish(dormant)
			}
		}
	}
}

// abandon stops a world that is no longer this server's.
func (a *worldActor) abandon() {
	if a.phase == running {
		cause := errWorldGone
		if a.node.membership != nil {
			cause = errNodeGone
		}
		a.stopped(cause)
		a.core.Stop(false)
	}
	if a.phase == draining {
		a.dismiss()
	}
	a.finish(fenced)
}

// settleAccounts takes a world that has no players left to its end. One that has
// ended stays, in the store too, until no durable letter depends on it.
func (a *worldActor) settleAccounts(now time.Time) {
	k, ledger := &a.keeper, a.core.Ledger()
	over := a.core.Ended() && ledger.Empty() && !k.inherited
	switch {
	case k.writing || now.Before(k.retryAt):
	case over && k.epoch == 0:
		a.finish(gone)
	case over:
		k.writing, k.deleting = true, true
		go a.write(nil, &saved{epoch: k.epoch, version: ledger.Version()})
	case a.config.Kind.Saved && (!k.current || ledger.Unsaved()):
		a.save(now)
	case a.shutdown != nil:
		a.finish(dormantIf(a.config.Kind.Saved))
	}
}
