package actors

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
)

// worldActor makes the deliveries to one world.
//
// world_seats.go has its players, world_arrivals.go those that transfers bring,
// world_life.go its start and end, world_keeper.go its saves, and world_move.go its moves between nodes.
type worldActor struct {
	node   *Node
	handle *worldHandle
	config sim.Config
	core   *sim.World
	keeper keeper
	life
	arrivals
	move        *move        // asked for
	immigration *immigration // until it starts

	seats        map[string]*occupant // by player id
	byConnection map[*connection]*occupant
	unconfirmed  []*confirmation
	players      int // as last added to the gauge
}

func (a *worldActor) Receive(ctx actor.Context) {
	a.deliver(ctx)
	if _, ticked := ctx.Message().(*tick); ticked || a.phase != running {
		a.moveIfDue()
	}
}

func (a *worldActor) deliver(ctx actor.Context) {
	a.watch(ctx.Message())
	defer a.handle.watch.End()
	switch m := ctx.Message().(type) {
	case *datagram:
		if a.datagram(m); m.kind == wire.KindReport {
			return // it runs no game code
		}
	case *actor.Started:
		a.start()
	case *tick:
		a.tick(m)
		return
	case *frame:
		if o := a.seats[m.client.id]; o != nil {
			a.core.Packet(o.player, m.packet, true)
		}
	case *join:
		a.join(m)
	case *connect:
		a.connect(m.presence)
	case *leave:
		a.leave(m)
	case *decline:
		a.declined(m)
	case *move:
		a.move, m.approach = m, a.approach(m.url)
	case *approached:
		if a.move != nil {
			delete(a.move.dialling, m.id)
		}
	case *saved:
		a.saved(m)
		a.handle.watch.Saved(m.err, a.keeper.lastSave.IsZero())
	case shutDown:
		a.shutdown = &m
	case *drain:
		delete(a.undrained, m.client.id)
	case poke:
		a.poking = false
	case retire:
		ctx.Stop(ctx.Self())
	case *actor.Stopped:
		a.handle.watch.Close()
		close(a.handle.buried)
		return
	case actor.AutoReceiveMessage, actor.SystemMessage, *actor.DeadLetterResponse:
		return
	default:
		a.message(m, ctx.Sender())
	}
	a.carryOn()
}

func (a *worldActor) tick(t *tick) {
	defer func() { t.done <- struct{}{} }()
	if a.phase == running {
		a.step(t)
	}
	a.carryOn()
	if a.phase == running {
		a.handle.watch.Ticked(t.due, t.dropped)
	}
}

func (a *worldActor) step(t *tick) {
	if a.core.Ticks()%uint64(a.config.Kind.TickRate) == 0 {
		for c, o := range a.byConnection {
			a.core.SetRTT(o.player, c.RTT())
		}
	}
	now := time.Now()
	if a.core.Backlogged() {
		a.node.counters.DroppedTicks.Add(uint64(1 + t.dropped))
		a.node.report(slog.LevelError, "a world stands still until fewer of its durable messages wait", "", nil, "world", a.handle.address.String())
	} else {
		a.core.Tick(now, t.dropped)
	}
	if (a.core.Ledger().Unsaved() || now.Sub(a.keeper.lastSave) >= a.config.Kind.CheckpointInterval) && !a.wantsToMove() {
		a.save(now)
	}
	a.offerAgain(now)
}

func (a *worldActor) datagram(d *datagram) {
	d.route.waiting.Add(-1)
	switch o := a.byConnection[d.connection]; {
	case o == nil:
		a.node.counters.Drop(stats.NoWorld, 1)
	case d.kind != wire.KindReport:
		a.core.Packet(o.player, d.packet, false)
	case d.report.View != o.view:
		a.node.counters.Drop(stats.Stale, 1)
	default:
		if err := a.core.Report(o.player, d.report); err != nil {
			d.connection.Close(wire.Malformed("report", err))
		}
	}
}

// message delivers a letter, or what a plain actor sent.
func (a *worldActor) message(message any, sender *actor.PID) {
	if a.phase == finished {
		a.passOn(message)
		return
	}
	switch m := message.(type) {
	case sim.Visit:
		m(a.core)
	case *post.Letter:
		a.letter(m)
	case proto.Message:
		l := &post.Letter{From: addressOf(sender).Proto(), To: a.handle.address.Proto()}
		if err := fault.Call(func() { l.Body = post.Pack(m) }); err != nil {
			a.node.report(slog.LevelError, "a message to a world could not be delivered", fmt.Sprintf("%T", m), err)
		} else {
			a.core.Letter(l)
		}
	default:
		a.node.counters.Drop(stats.UnknownMessage, 1)
		a.node.report(slog.LevelWarn, "ignored a message that is not protobuf", fmt.Sprintf("%T", m), nil, "world", a.handle.address.String())
	}
}

// passOn gives the directory a letter that came too late. It knows by now where the world has gone, or tells an asker that it has ended.
func (a *worldActor) passOn(message any) {
	l, ok := message.(*post.Letter)
	if !ok || l.GetKind() == post.Durable {
		return
	}
	address := a.handle.address
	a.node.later(func(d *directoryActor) {
		if l.GetKind() == post.Question || d.Owner(address).Node != "" && d.Owner(address).Node != d.Self {
			d.relay(address, l, fromMailbox)
		}
	})
}
