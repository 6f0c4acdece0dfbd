package actors

import (
	"fmt"
	"maps"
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
		drainBy time.Time // for a world: when it must stop waiting for packets, to have time for its checkpoint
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
	phase        phase
	shuttingDown bool
	cause        *session.Error // why it is stopping
	stoppedAt    time.Time
	drainBy      time.Time // at shutdown
	undrained    map[string]*occupant
	poking       bool
}

func (a *worldActor) start() {
	defer close(a.handle.started)
	if err := a.begin(time.Now()); err != nil {
		a.node.log.With("world", a.handle.address.String()).Error("a world failed to start", fault.Attrs(err)...)
		a.handle.startErr = fmt.Errorf("world %s failed to start: %w", a.handle.address, err)
		a.finish(a.keeper.stored)
		return
	}
	a.publish(0)
	if a.core.Ended() { // it had ended, and is back only to settle its ledger
		a.stopped(errWorldGone)
		a.stoppedAt = time.Time{}
		return
	}
	for _, p := range a.core.Everyone() {
		seat := &adopt{world: a.handle, identity: p.Identity(), spectator: p.Spectator(), joinedAt: p.JoinedAt()}
		a.handle.restored = append(a.handle.restored, seat)
	}
	go a.node.runTicker(a.handle, a.config.Kind.TickRate)
}

// begin restores the world if the store has it, and else starts it.
func (a *worldActor) begin(now time.Time) (err error) {
	if a.core, err = sim.New(a.config); err != nil {
		return err
	}
	a.handle.core.Store(a.core)
	a.keeper.lastSave = now
	checkpoint, err := a.claim()
	if err == nil && checkpoint != nil {
		err = a.core.Restore(checkpoint)
	}
	if err != nil {
		a.node.counters.FailedRestores.Add(1)
		return fmt.Errorf("its checkpoint cannot be restored, and is left as it is: %w", err)
	}
	if checkpoint != nil {
		a.core.Revive(now)
	}
	if a.core.Record(); checkpoint == nil {
		return a.core.Start(now)
	}
	return nil
}

// carryOn does what the last delivery has made due.
func (a *worldActor) carryOn() {
	if a.phase == finished || a.handle.abandoned.Load() {
		return
	}
	now := time.Now()
	if a.phase == running && (a.core.Ending() != nil || a.shuttingDown) {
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
	} else if a.phase == draining && ledger.Unsaved() {
		a.save(now)
	}
	a.core.Ledger().Flush(now, a.Post)
	if a.phase == closing {
		a.settleAccounts(now)
	}
	if (a.phase == draining || a.phase == closing) && !a.poking {
		a.poking = true
		time.AfterFunc(pokeInterval, func() { a.node.send(a.handle.pid, poke{}) })
	}
}

// stop runs the game's Stop, and asks each session for the packets that it still holds.
func (a *worldActor) stop() {
	cause := a.core.Ending()
	final := cause != nil || !a.config.Kind.Saved
	if cause == nil {
		cause = errShutdown
	}
	a.stopped(cause)
	a.core.Stop(final)
	a.undrained = maps.Clone(a.seats)
	for _, o := range a.undrained {
		a.node.send(o.client.pid, &drain{client: o.client, world: a.handle})
	}
}

func (a *worldActor) stopped(cause *session.Error) {
	a.phase, a.cause, a.stoppedAt = draining, cause, time.Now()
	a.handle.stopTicking()
	a.node.send(a.node.directory, &stopping{world: a.handle})
}

func (a *worldActor) awaitsPackets(now time.Time) bool {
	return len(a.undrained) > 0 && now.Sub(a.stoppedAt) < drainPatience && (!a.shuttingDown || now.Before(a.drainBy))
}

func (a *worldActor) awaitsTransfers(now time.Time) bool {
	return !a.shuttingDown && now.Sub(a.stoppedAt) < transferPatience && a.core.Transferring()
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

func (a *worldActor) finish(dormant bool) {
	a.phase = finished
	a.handle.stopTicking()
	if a.core != nil {
		a.core.CloseRecording()
	}
	close(a.handle.done)
	a.node.send(a.node.directory, &ended{world: a.handle, dormant: dormant})
}
