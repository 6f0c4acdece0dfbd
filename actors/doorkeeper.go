package actors

import (
	"context"
	"log/slog"
	"maps"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/session"
)

var errBadParams = &session.Error{Code: session.Refused, Reason: "The world's parameters cannot be read"}

// doorkeeperActor runs one kind's AllowCreate, so that the directory runs no game code. It may block.
// It takes one join at a time, since the world that this starts may do for those behind it.
type doorkeeperActor struct {
	*shell
	kind *sim.Kind
}

func (n *Node) startDoorkeeper(kind *sim.Kind) {
	a := &doorkeeperActor{n.newShell(new(event.Actor), n.uniqueName("doorkeeper"), 0), kind}
	n.doorkeepers[kind] = a.shell
	a.spawn(a)
}

func (a *doorkeeperActor) Receive(c actor.Context) {
	p, ok := c.Message().(*event.Permit)
	if !ok {
		return
	}
	ctx, cancel := context.WithDeadline(a.node.serving, p.Deadline)
	defer cancel()
	reply := a.match(ctx, &meshpb.Match{Target: p.GetTarget(), Seats: p.GetSeats(), Player: p.GetPlayer()})
	if reply.GetNeedsPermission() {
		reply = event.Refusal(a.consult(p.Match))
		if reply.GetRefusal() == nil {
			reply = a.match(ctx, &meshpb.Match{Target: p.GetTarget(), Seats: p.GetSeats(), Player: p.GetPlayer(), Allowed: true})
		}
	}
	a.node.send(a.node.Directory, event.Reply{Asker: p.Asker, Reply: reply})
}

func (a *doorkeeperActor) match(ctx context.Context, m *meshpb.Match) *meshpb.Reply {
	if ctx.Err() == nil {
		question := &meshpb.Envelope{Content: &meshpb.Envelope_Match{Match: m}}
		if reply, err := a.node.ask(ctx, &event.Ask{Question: question, Patience: patience.Match, Late: event.ErrBusy}); err == nil {
			return reply
		}
	}
	return event.Refusal(event.ErrLate)
}

func (a *doorkeeperActor) consult(m *meshpb.Match) *session.Error {
	asked, err := post.TargetOf(m.GetTarget())
	if err != nil {
		return errBadParams
	}
	by := post.IdentityOf(m.GetPlayer())
	by.Attributes = maps.Clone(by.Attributes) // the player's session reads them too
	err = fault.Try(func() error { return a.kind.AllowCreate(by, asked) })
	if err != nil && fault.Refusal(err) == nil {
		a.node.Report(slog.LevelError, "AllowCreate failed", a.kind.Name, err)
	}
	return fault.ForOthers(err)
}
