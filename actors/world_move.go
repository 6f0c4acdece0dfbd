package actors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/session"
)

const (
	// movePatience is how long a world stands still for another node's answer, besides the time to send its checkpoint.
	movePatience = 2 * time.Second
	moveRate     = 8 << 20 // bytes a second that a checkpoint may be expected to go at
	// followPatience is how long a drain waits for a world's players to follow it, before it moves the next.
	followPatience = 250 * time.Millisecond
)

var errStopping = errors.New("the world is stopping")

// move asks a world to go to another node.
type move struct {
	own
	ctx  context.Context
	node string
	url  string
	done chan error
	approach
	// saved says that the world has tried to save, in case the other node dies before it can.
	saved bool
}

// immigration is a world that another node has offered this one.
type immigration struct {
	*meshpb.Move
	asker *meshpb.Asker
}

// run returns once the world has moved, or has not.
func (m *move) run(n *Node, w *worldHandle) error {
	n.send(w.pid, m)
	select {
	case err := <-m.done:
		return err
	case <-w.buried:
		if len(m.done) > 0 {
			return <-m.done
		}
		return errStopping
	case <-m.ctx.Done():
		return m.ctx.Err()
	}
}

// awaitFollowers paces a drain by how fast a moved world's players are back in it.
func (n *Node) awaitFollowers(ctx context.Context, node string, world post.Address) {
	_ = n.askAndWait(ctx, node, &meshpb.Envelope{Content: &meshpb.Envelope_Followed{Followed: world.Proto()}}, followPatience) // or else it goes on
}

func (a *directoryActor) reportFollowers(asker *meshpb.Asker, world post.Address) {
	w := a.worlds[world]
	go func() {
		ctx, cancel := context.WithTimeout(a.node.serving, followPatience)
		defer cancel()
		if w == nil || wait(ctx, w.followed) {
			a.node.later(func(a *directoryActor) { a.answer(asker, new(meshpb.Reply)) })
		}
	}()
}

// wantsToMove reports whether a move waits only for the end of a tick, and of the write in flight.
func (a *worldActor) wantsToMove() bool {
	return a.move != nil && len(a.awaited) == 0 && a.move.isOver()
}

// moveIfDue follows a tick, when no packet is put off. The world stands still until the outcome is known, and its mail waits.
func (a *worldActor) moveIfDue() {
	if a.move != nil && (a.phase != running || a.move.ctx.Err() != nil) {
		a.endMove(cmp.Or(a.move.ctx.Err(), errStopping))
	}
	if a.wantsToMove() && !a.keeper.writing && !a.move.saved {
		a.move.saved = true
		a.save(time.Now())
	}
	if !a.wantsToMove() || a.keeper.writing {
		return
	}
	if len(a.unconfirmed) > 0 || a.core.Ledger().Notifying() {
		if a.saveAndSend(); a.phase != running {
			a.endMove(errStopping)
			return
		}
	}
	moved, err := a.offerItself()
	switch {
	case moved:
		a.endMove(nil)
		a.depart()
	case errors.Is(err, mesh.ErrLost), a.handle.ticking.Err() != nil: // nobody knows whose it is, so it must not be saved
		a.endMove(err)
		a.depart()
	default:
		a.endMove(err)
	}
}

// saveAndSend stands still for a save, since what waits for one is in no checkpoint and would stay behind.
func (a *worldActor) saveAndSend() {
	if k := &a.keeper; time.Now().After(k.retryAt) {
		a.saved(a.write(a.beginSave(time.Now())))
	}
	if a.phase == running {
		a.sendSaved(time.Now())
	}
}

func (a *worldActor) endMove(err error) {
	a.move.done <- err
	a.move = nil
}

// offerItself sends the other node a checkpoint. That one takes the world by replacing this node's
// claim. Without its word, this node tries to replace the claim too, and whichever is first has the world.
func (a *worldActor) offerItself() (moved bool, err error) {
	n, address := a.node, a.handle.address
	offered := &meshpb.Move{Checkpoint: a.core.Save()}
	n.inspect(func(d *directoryActor) { offered.Claim = d.Owner(address).Claim })
	patience := movePatience + time.Duration(proto.Size(offered))*time.Second/moveRate
	refusal := n.askAndWait(a.handle.ticking, a.move.node, &meshpb.Envelope{Content: &meshpb.Envelope_Move{Move: offered}}, patience)
	if refusal == nil {
		return true, nil
	}
	if refusal.Code != session.Lost {
		return false, refusal
	}
	mine, err := n.claim(a.handle.ticking, address, offered.GetClaim())
	if err != nil {
		return false, err
	}
	return !mine, refusal
}

// depart ends the actor of a world that goes on elsewhere. The game is not told.
func (a *worldActor) depart() {
	a.finish(gone)
	a.node.counters.Players.Add(int64(-a.players))
	for _, o := range a.seats {
		o.unroute()
		a.node.send(o.client.pid, &moved{world: a.handle})
	}
	a.seats = nil
}

// immigrate restores a world that is offered, and reports whether it has won it.
func (a *worldActor) immigrate(now time.Time) (won bool, err error) {
	n, offered := a.node, a.immigration
	a.immigration = nil
	reply := new(meshpb.Reply)
	defer n.later(func(d *directoryActor) { d.answer(offered.asker, reply) })

	if err = a.core.Restore(offered.GetCheckpoint()); err != nil {
		n.counters.FailedRestores.Add(1)
		reply.Refusal = post.CauseProto(refuse("%v", err))
		return false, fmt.Errorf("it cannot be moved here: %w", err)
	}
	if won, _ = n.claim(a.handle.ticking, a.handle.address, offered.GetClaim()); !won {
		reply.Refusal = post.CauseProto(errNoAnswer) // the sender must find out for itself
		return false, nil
	}
	a.keeper.inherited, a.keeper.lastSave = a.config.Kind.Saved, time.Time{}
	a.core.Hold()
	a.core.Revive(now)
	a.core.Record()
	a.await(&arrival{players: slices.Clone(a.core.Everyone()), following: true})
	return true, nil
}
