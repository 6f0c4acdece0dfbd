package actors

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/session"
)

const (
	// pokeInterval paces a world that has stopped ticking but still has work to finish.
	pokeInterval = 100 * time.Millisecond
	// transferPatience is how long an ending world keeps players whose transfer is under way.
	transferPatience = 10 * time.Second
	// drainPatience is how long a stopping world waits for packets that a service is holding up.
	drainPatience = 10 * time.Second
)

type (
	shutDown struct {
		own
		// For a world: when it must stop waiting for packets, to have time for its checkpoint,
		// and why its players go if it will be restored.
		drainBy time.Time
		parting *session.Error
	}
	poke struct{ own }
)

// phase is how far along its life a world is.
type phase int

const (
	running  phase = iota
	draining       // Stop has run; the players' last packets are being handled
	closing        // the players are gone; the store and the ledger are being settled
	finished
)

// life is a world actor's state as regards its end.
type life struct {
	phase     phase
	shutdown  *shutDown
	cause     *session.Error // why it is stopping
	stoppedAt time.Time
	undrained map[string]*occupant
	poking    bool
}

func (a *worldActor) start() {
	defer close(a.handle.started)
	switch begun, err := a.begin(time.Now()); {
	case errors.Is(err, errUnloaded):
		a.finish(dormant)
	case err != nil:
		a.node.log.With("world", a.handle.address.String()).Error("a world failed to start", fault.Attrs(err)...)
		a.handle.startErr = fmt.Errorf("world %s failed to start: %w", a.handle.address, err)
		a.finish(dormantIf(a.mayBeStored()))
	case !begun:
		a.finish(gone)
	case a.core.Ended(): // it is back only to settle its ledger
		a.stopped(errWorldGone)
		a.stoppedAt = time.Time{}
	default:
		a.relist(0)
		go a.node.runTicker(a.handle, a.config.Kind.TickRate)
	}
	if a.phase != finished {
		a.handle.watch.Started(a.core)
	}
}

func (a *worldActor) mayBeStored() bool { return a.config.Target == nil && a.config.Kind.Saved }

// begin restores the world if it is offered or the store has it, and else starts it. It reports false if the world is not this node's to run.
func (a *worldActor) begin(now time.Time) (begun bool, err error) {
	if a.core, err = sim.New(a.config); err != nil {
		return false, err
	}
	a.handle.core.Store(a.core)
	a.keeper.lastSave = now
	if a.immigration != nil {
		return a.immigrate(now)
	}
	if mine, _ := a.node.claim(a.handle.ticking, a.handle.address, 0); !mine {
		return false, nil
	}
	checkpoint, err := a.load()
	if err == nil && checkpoint != nil {
		err = a.core.Restore(checkpoint)
	}
	now = time.Now() // the store may have kept it waiting
	switch {
	case errors.Is(err, errUnloaded):
		return false, err
	case err != nil:
		a.node.counters.FailedRestores.Add(1)
		return false, fmt.Errorf("its checkpoint cannot be restored, and is left as it is: %w", err)
	case checkpoint != nil:
		a.core.Revive(now)
		if a.core.Record(); !a.core.Ended() {
			a.await(&arrival{players: slices.Clone(a.core.Everyone())})
		}
		return true, nil
	case a.config.Target == nil && !a.config.Standing: // it ended after the store was listed
		a.write(nil, &saved{epoch: a.keeper.epoch})
		return false, nil
	default:
		a.core.Record()
		return true, a.core.Start(now)
	}
}

// carryOn does what the last delivery has made due.
func (a *worldActor) carryOn() {
	if a.phase == finished || a.handle.abandoned.Load() {
		return
	}
	if !isClosed(a.handle.followed) && !a.awaitsFollowers() {
		close(a.handle.followed)
	}
	now := time.Now()
	if a.phase == running && (a.core.Ending() != nil || a.shutdown != nil) {
		a.stop()
	}
	if a.phase == draining && !a.awaitsPackets(now) && !a.awaitsTransfers(now) {
		a.dismiss()
	}
	if a.phase < closing {
		a.publish(0)
	}
	if ledger := a.core.Ledger(); !a.config.Kind.Saved {
		ledger.Saved(ledger.Version())
	} else if a.phase == draining && (ledger.Unsaved() || a.keeper.inherited) {
		a.save(now)
	}
	a.sendSaved(now)
	if a.phase == closing {
		a.settleAccounts(now)
	}
	if (a.phase == draining || a.phase == closing) && !a.poking {
		a.poking = true
		time.AfterFunc(pokeInterval, func() { a.node.send(a.handle.pid, poke{}) })
	}
}

// sendSaved sends what has waited for a save.
func (a *worldActor) sendSaved(now time.Time) {
	a.confirm(now)
	if !a.keeper.inherited {
		a.core.Ledger().Flush(now, a.Post)
	}
}

// stop runs the game's Stop, and asks each session for the packets that it still holds.
func (a *worldActor) stop() {
	final := a.core.Ending() != nil || !a.config.Kind.Saved
	if final {
		a.stopped(cmp.Or(a.core.Ending(), errShutdown))
	} else {
		a.stopped(a.shutdown.parting)
	}
	a.core.Stop(final)
	a.undrained = maps.Clone(a.seats)
	for _, o := range a.undrained {
		a.node.send(o.client.pid, &drain{client: o.client, world: a.handle})
	}
}

func (a *worldActor) stopped(cause *session.Error) {
	a.phase, a.cause, a.stoppedAt = draining, cause, time.Now()
	a.handle.stopTicking()
	a.relist(0)
}

func (a *worldActor) awaitsPackets(now time.Time) bool {
	return (len(a.undrained) > 0 || a.awaitsFollowers()) && now.Sub(a.stoppedAt) < drainPatience && (a.shutdown == nil || now.Before(a.shutdown.drainBy))
}

func (a *worldActor) awaitsTransfers(now time.Time) bool {
	return a.shutdown == nil && now.Sub(a.stoppedAt) < transferPatience && a.core.Transferring()
}

// dismiss lets the sessions go. The players of a world that will be restored stay in its checkpoint.
func (a *worldActor) dismiss() {
	if a.core.Ended() {
		a.core.Vacate(a.cause)
	}
	a.phase, a.keeper.current = closing, false
	for _, o := range a.seats {
		o.Left(a.cause)
	}
	a.publish(0)
}

func dormantIf(stored bool) fate {
	if stored {
		return dormant
	}
	return gone
}

func (a *worldActor) finish(fate fate) {
	a.phase = finished
	a.handle.stopTicking()
	if a.core != nil {
		a.confirm(time.Now())
		a.core.CloseRecording()
	}
	a.node.send(a.node.directory, &ended{world: a.handle, fate: fate})
	close(a.handle.done)
}
