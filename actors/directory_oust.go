package actors

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/typed"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// EndSession ends a player's session on whichever node, and reports whether it had one. It tries until ctx ends.
func (n *Node) EndSession(ctx context.Context, player, reason string) (found bool, err error) {
	if _, err := checkIdentity(session.Identity{ID: player}); err != nil {
		return false, fmt.Errorf("end a session: %w", err)
	}
	order := &meshpb.Oust{Player: player, Reason: cmp.Or(wire.Text(typed.Trim(reason)), "Your session was ended")}
	for {
		replies := make(chan *meshpb.Reply, 1)
		n.later(func(d *directoryActor) { d.oust(order, func(r *meshpb.Reply) { replies <- r }) })
		select {
		case r := <-replies:
			if r.GetRefusal() == nil {
				return r.GetFound(), nil
			}
		case <-n.closed:
			return false, errShutdown
		case <-ctx.Done():
		}
		if !pause(ctx, retryPause) {
			return false, fmt.Errorf("end the session of %q, which may still go on: %w", player, context.Cause(ctx))
		}
	}
}

// EndSession is part of [service.Host].
func (a *serviceActor) EndSession(ctx context.Context, player, reason string) error {
	_, err := a.node.EndSession(ctx, player, reason)
	return err
}

// oust gives a player a node even if it seems to have no session. The claim finds one that this
// node has yet to hear of, and otherwise brings here a login that is under way, and a seat that is being restored.
func (a *directoryActor) oust(order *meshpb.Oust, then func(*meshpb.Reply)) {
	a.placeWithin(claimPatience, playerAddress(order.GetPlayer()), func(node string) {
		switch node {
		case "":
			then(refusedWith(errBusy))
		case a.Self:
			a.give(a.clientFor(order.GetPlayer()), &oust{
				cause: &session.Error{Code: session.Kicked, Reason: order.GetReason()},
				done:  func(found bool) { a.node.later(func(*directoryActor) { then(&meshpb.Reply{Found: found}) }) },
			})
		default:
			a.ask(node, &meshpb.Envelope{Content: &meshpb.Envelope_Oust{Oust: order}}, claimPatience, then)
		}
	})
}
