package actors

import (
	"context"
	"log/slog"
	"maps"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/session"
)

// permissionPatience is how long a join waits for the game's AllowCreate, its turn included.
const permissionPatience = 10 * time.Second

type (
	// application is a join that needs a new world. It goes to its kind's doorkeeper, and comes back as a ruling.
	application struct {
		own
		join    *join
		kind    *sim.Kind
		waiting context.Context // ends when the join has waited too long
		stop    func()
	}
	ruling struct {
		own
		*application
		refusal *session.Error
	}
)

// doorkeeperActor runs one kind's AllowCreate, so that the directory runs no game code. Unlike most actors, it may block.
type doorkeeperActor struct{ node *Node }

func (a doorkeeperActor) Receive(ctx actor.Context) {
	m, ok := ctx.Message().(*application)
	if !ok || m.waiting.Err() != nil {
		return
	}
	err := fault.Try(func() error {
		asked, err := post.TargetOf(m.join.target)
		if err != nil {
			return refuse("The world's parameters cannot be read")
		}
		by := m.join.identity
		by.Attributes = maps.Clone(by.Attributes) // the player's session reads them too
		return m.kind.AllowCreate(by, asked)
	})
	if err != nil && fault.Refusal(err) == nil {
		a.node.report(slog.LevelError, "AllowCreate failed", m.kind.Name, err)
	}
	a.node.send(a.node.directory, &ruling{application: m, refusal: fault.ForOthers(err)})
}

// door is the directory's state as regards a kind that has an AllowCreate. One application is
// with its doorkeeper at a time, since the world that it starts may do for those behind it.
type door struct {
	keeper *actor.PID
	line   queue[*application]
	asked  *application // the head of the line, until it has its ruling
}

// apply puts a join in line for the game's permission to start a world.
func (a *directoryActor) apply(j *join) {
	m := &application{join: j, kind: a.index.Kind(j.target.GetKind())}
	if m.kind.AllowCreate == nil { // the matchmaker has another build
		a.matched(j, refusedWith(errBusy))
		return
	}
	m.waiting, m.stop = context.WithTimeout(a.node.serving, permissionPatience)
	d := a.doors[m.kind]
	if d == nil {
		d = &door{keeper: a.node.newPID("doorkeeper")}
		a.doors[m.kind] = d
		a.node.spawn(d.keeper, doorkeeperActor{a.node}, maxForeign)
	}
	d.line.push(m)
	if d.line.len() == 1 {
		a.askDoorkeeper(d)
	}
}

func (a *directoryActor) askDoorkeeper(d *door) {
	m := d.line.peek()
	d.asked = m
	a.node.send(d.keeper, m)
	context.AfterFunc(m.waiting, func() { a.node.send(a.node.directory, &ruling{application: m, refusal: errLate}) })
}

func (a *directoryActor) ruled(m *ruling) {
	d := a.doors[m.kind]
	if d.asked != m.application {
		return
	}
	d.asked = nil
	if m.refusal == errLate {
		a.node.report(slog.LevelError, "AllowCreate is too slow, and a join was refused", m.kind.Name, nil, "after", permissionPatience)
	}
	if m.refusal != nil {
		a.admitNext(d, refusedWith(m.refusal))
		return
	}
	request := m.join.request()
	request.Allowed = true
	a.match(request, func(r *meshpb.Reply) { a.admitNext(d, r) })
}

// admitNext answers the head of the line, and looks again for a world for the next.
func (a *directoryActor) admitNext(d *door, r *meshpb.Reply) {
	m := d.line.pop()
	m.stop()
	a.matched(m.join, r)
	if d.line.len() == 0 {
		return
	}
	a.match(d.line.peek().join.request(), func(r *meshpb.Reply) {
		if r.GetNeedsPermission() {
			a.askDoorkeeper(d)
		} else {
			a.admitNext(d, r)
		}
	})
}
