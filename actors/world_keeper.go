package actors

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/tactus-go/tactus/internal/custody"
	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/store"
)

const (
	storeTimeout = 10 * time.Second
	storeRetry   = time.Second
	// storeAttempts is how many times a world tries the store at shutdown.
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
	current   bool        // a checkpoint has been taken since the players went
	deleting  bool        // a delete has been tried, and may have worked even if it failed
	failures  int         // at shutdown
	replaced  []store.Row // by a migration, until a save has kept it
}

// saved is the outcome of a write.
type saved struct {
	own
	epoch     uint64
	version   uint64 // of the ledger
	inherited bool   // the record may have data that is this world's
	rows      []store.Row
	deleted   bool
	err       error
}

func (a *worldActor) recordName() string { return post.RecordName(post.WorldRecord, a.handle.address) }

// errUnloaded means that the node has stopped, or lost its store to another, before it could load a world.
var errUnloaded = errors.New("the world was not loaded")

// load takes over the world's record, and returns its checkpoint or nil. It waits for
// the store as long as that takes, which blocks only a world that has nothing else to do yet.
func (a *worldActor) load() (checkpoint *storagepb.Checkpoint, err error) {
	if !a.mayBeStored() {
		return nil, nil
	}
	var data []byte
	err = a.node.custody.Persist(a.handle.ticking, func(ctx context.Context) (err error) {
		a.keeper.epoch, data, err = a.node.config.Store.Claim(ctx, a.recordName())
		return err
	})
	if err != nil && !errors.Is(err, store.ErrDamaged) {
		return nil, errUnloaded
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
		go a.writeBeside(a.beginSave(now))
	}
}

func (a *worldActor) beginSave(now time.Time) (*storagepb.Checkpoint, *saved) {
	k := &a.keeper
	k.writing, k.lastSave, k.current = true, now, true
	k.replaced = append(k.replaced, a.core.TakeReplaced()...)
	return a.core.Save(), &saved{epoch: k.epoch, version: a.core.Ledger().Version(), inherited: k.inherited, rows: k.replaced}
}

func (a *worldActor) writeBeside(checkpoint *storagepb.Checkpoint, outcome *saved) {
	a.node.send(a.handle.pid, a.write(checkpoint, outcome))
}

// write saves a checkpoint or, with nil, deletes the record. It may run beside the actor.
func (a *worldActor) write(checkpoint *storagepb.Checkpoint, outcome *saved) *saved {
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	s, name := a.node.config.Store, a.recordName()
	if outcome.deleted = checkpoint == nil; outcome.deleted {
		outcome.err = a.deleteRecord(ctx, outcome.epoch)
		return outcome
	}
	var data []byte
	if outcome.epoch == 0 {
		outcome.epoch, data, outcome.err = a.claimRecord(ctx, outcome.inherited)
		// The node that the world came from may have migrated it, and never saved that.
		outcome.rows = append(sim.Replaced(data, checkpoint.GetGameVersion()), outcome.rows...)
	}
	if outcome.err == nil {
		data, outcome.err = seal.Encode(checkpoint)
	}
	if outcome.err == nil {
		outcome.err = s.Save(ctx, name, outcome.epoch, store.Record{Data: data, Active: true, Put: outcome.rows})
	}
	return outcome
}

// deleteRecord tells a record that an earlier attempt has deleted from one that a successor has claimed.
func (a *worldActor) deleteRecord(ctx context.Context, epoch uint64) error {
	s, name := a.node.config.Store, a.recordName()
	refusal := s.Delete(ctx, name, epoch)
	if !errors.Is(refusal, store.ErrFenced) {
		return refusal
	}
	epoch, _, err := s.Read(ctx, name)
	if err == nil && epoch != 0 {
		return refusal
	}
	return err
}

// claimRecord comes before a world's first save on this node. It returns what that will replace.
func (a *worldActor) claimRecord(ctx context.Context, inherited bool) (uint64, []byte, error) {
	s, name := a.node.config.Store, a.recordName()
	epoch, data, err := s.Claim(ctx, name)
	if err == nil && len(data) == 0 {
		// If a successor came now, its sweep would not know of the world, whose letters would bounce
		// while its checkpoint could still land. So the record is made active, and the claim checked again.
		if err = s.Save(ctx, name, epoch, store.Record{Active: true}); err == nil {
			epoch, data, err = s.Claim(ctx, name)
		}
	}
	switch {
	case err != nil:
		return 0, nil, err
	case len(data) > 0 && !inherited: // the key was another world's
		return 0, nil, store.ErrFenced
	default:
		return epoch, data, nil
	}
}

func (a *worldActor) saved(m *saved) {
	k := &a.keeper
	k.writing, k.epoch, k.replaced = false, m.epoch, m.rows
	taken := errors.Is(m.err, store.ErrFenced)
	switch {
	case a.phase == finished:
	case m.err == nil:
		if a.core.Ledger().Saved(m.version); m.deleted {
			k.epoch = 0
		}
		k.deleting, k.inherited, k.replaced = false, false, nil
	case taken && k.deleting && !m.deleted: // the record is gone; a save must claim it anew
		k.epoch, k.deleting, k.current = 0, false, false
	case taken:
		a.node.counters.FailedSaves.Add(1)
		if !errors.Is(m.err, mesh.ErrLost) && !errors.Is(m.err, custody.ErrOusted) { // that is logged once for all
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
		if a.node.membership != nil || isClosed(a.node.Lost()) {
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
	case over && k.epoch == 0: // no crash can bring it back
		ledger.Saved(ledger.Version())
		a.sendSaved(now)
		a.finish(gone)
	case over:
		k.writing, k.deleting = true, true
		go a.writeBeside(nil, &saved{epoch: k.epoch, version: ledger.Version()})
	case a.config.Kind.Saved && (!k.current || ledger.Unsaved()):
		a.save(now)
	case a.shutdown != nil:
		a.finish(dormantIf(a.config.Kind.Saved))
	}
}
