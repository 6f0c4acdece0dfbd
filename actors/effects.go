package actors

import (
	"cmp"
	"context"
	"math"

	"github.com/tactus-go/tactus/internal/directory"
	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/host"
	"github.com/tactus-go/tactus/internal/keeper"
	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
)

// effects carries out what the cores ask for. A task that may block gets a goroutine, and its outcome is an event.
type effects struct{ *Node }

func (n *Node) send(to *event.Actor, e event.Event) { to.Shell.(inbox).post(e) }

func (n effects) Send(to *event.Actor, e event.Event) { n.send(to, e) }

func (n effects) Do(task event.Event) {
	switch t := task.(type) {
	case directory.StartSession:
		n.startSession(t.Actor)
	case directory.StartWorld:
		n.startWorld(t)
	case directory.StartService:
		n.startService(t)
	case directory.Tell:
		n.unlessDelivered(t, n.membership.Send(t.Node, t.Envelope))
	case directory.TellActor:
		n.unlessDelivered(t, n.sendToActor(t.ID, t.Letter))
	case directory.Commit:
		mesh.Beside(n.membership, func() { n.commit(t) })
	case directory.CheckStay:
		go n.checkStay()
	case directory.Sweep:
		go n.sweep()
	case directory.Poll:
		go n.poll(t)
	case directory.Draining:
		n.draining.Store(bool(t))
	case host.Load:
		go func() { n.send(t.World, n.keeper().Load(n.ticking, t)) }()
	case host.Write:
		t.World.Shell.(*worldActor).write(t)
	case host.Hurry:
		t.World.Shell.(*worldActor).hurry()
	case *event.Permit:
		n.doorkeepers[t.Kind].post(t)
	case *event.Hook:
		n.runHooks(t)
	case *meshpb.Envelope:
		if t.GetTouch() {
			go n.touchFor(t.GetAsker())
		} else {
			n.reportHooks(t.GetHooks(), t.GetAsker())
		}
	}
}

func (n *Node) unlessDelivered(task event.Event, delivered bool) {
	if !delivered {
		n.send(n.Directory, directory.Undelivered{Task: task})
	}
}

func (n *Node) commit(c directory.Commit) {
	ctx, cancel := context.WithTimeout(n.serving, cmp.Or(c.Patience, math.MaxInt64))
	defer cancel()
	if err := mesh.Commit(ctx, n.membership, c.Txn); n.serving.Err() == nil {
		n.send(n.Directory, directory.Committed{Address: c.Address, Err: err})
	}
}

func (n *Node) checkStay() {
	ctx, cancel := context.WithTimeout(n.serving, patience.Commit)
	defer cancel()
	if mesh.Commit(ctx, n.membership, mesh.Txn{}) != nil && n.serving.Err() == nil {
		n.membership.Leave()
	}
}

func (n *Node) keeper() keeper.Keeper { return keeper.Keeper{Store: n.store, Persist: n.Persist} }

func (n *Node) poll(p directory.Poll) {
	ctx, cancel := context.WithTimeout(n.ticking, patience.Store)
	defer cancel()
	records, err := n.store.Due(ctx, p.Until, p.Limit)
	n.send(n.Directory, directory.Polled{Poll: p, Records: records, Err: err})
}

func (n *Node) sweep() {
	var swept directory.Swept
	if n.store != nil {
		swept.Records, swept.Err = n.keeper().Sweep(n.ticking)
	}
	n.send(n.Directory, swept)
}
