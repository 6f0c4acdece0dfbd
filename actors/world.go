package actors

import (
	"fmt"
	"maps"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// What a world is told, besides ticks, joins, packets and datagrams.
type (
	leave struct {
		own
		client *client
		cause  *session.Error
	}
	shutDown struct{ own }
	// retire is the directory's last message to a world that has ended.
	retire struct{ own }
)

// phase is how far along its life a world is.
type phase int

const (
	running  phase = iota
	draining       // Stop has run; the players' last packets are being handled
	finished
)

// worldActor makes the deliveries to one world.
type worldActor struct {
	node   *Node
	handle *worldHandle
	config sim.Config
	core   *sim.World
	seats  map[*client]*sim.Player

	phase     phase
	cause     *session.Error // why it is stopping
	undrained map[*client]*sim.Player
	unknown   stats.Throttle
}

func (a *worldActor) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *actor.Started:
		a.start()
	case *tick:
		a.tick(m)
	case *join:
		a.join(m)
	case *packetFrame:
		if p := a.seats[m.client]; p != nil {
			a.core.Packet(p, m.packet, true)
		}
	case *datagram:
		a.datagram(m)
	case *leave:
		if p := a.seats[m.client]; p != nil {
			a.core.Leave(p, m.cause)
		}
	case shutDown:
		a.stop(errShutdown)
	case *drain:
		delete(a.undrained, m.client)
	case retire:
		ctx.Stop(ctx.Self())
	case actor.AutoReceiveMessage, actor.SystemMessage:
		return
	default:
		a.message(m, ctx.Sender())
	}
	if a.phase == running && a.core.Ending() != nil {
		a.stop(a.core.Ending())
	}
	if a.phase == draining && len(a.undrained) == 0 {
		a.core.Vacate(a.cause)
		a.finish()
	}
}

func (a *worldActor) start() {
	defer close(a.handle.started)
	var err error
	if a.core, err = sim.New(a.config); err == nil {
		a.handle.core.Store(a.core)
		err = a.core.Start(time.Now())
	}
	if err != nil {
		a.node.log.With("world", a.handle.address.String()).Error("a world failed to start", sim.ErrorAttrs(err)...)
		a.handle.startErr = fmt.Errorf("world %s failed to start: %w", a.handle.address, err)
		a.finish()
		return
	}
	go a.node.runTicker(a.handle, a.config.Kind.TickRate)
}

func (a *worldActor) tick(t *tick) {
	defer func() { t.done <- struct{}{} }()
	if a.phase != running {
		return
	}
	if a.core.Ticks()%uint64(a.config.Kind.TickRate) == 0 {
		for c, p := range a.seats {
			a.core.SetRTT(p, c.RTT())
		}
	}
	a.core.Tick(time.Now(), t.dropped)
}

func (a *worldActor) join(j *join) {
	c := j.client
	switch {
	case a.handle.startErr != nil:
		a.node.send(c.session, &joined{refusal: &session.Error{Code: session.Internal, Reason: "The world failed to start"}})
		return
	case a.phase != running:
		a.node.send(a.node.directory, &vacated{world: a.handle})
		a.node.send(a.node.directory, j)
		return
	}
	// The route comes first, so that it is there for the client's first datagram.
	a.node.send(a.node.datagrams, &setRoute{client: c, world: a.handle.pid, view: j.view})
	if refusal := a.core.Join(sim.Seat{Identity: j.identity, Peer: seat{c, a}, View: j.view, RTT: c.RTT()}); refusal != nil {
		a.release(c)
		a.node.send(c.session, &joined{refusal: refusal})
	}
}

func (a *worldActor) release(c *client) {
	a.node.send(a.node.datagrams, &setRoute{client: c})
	a.node.send(a.node.directory, &vacated{world: a.handle})
}

func (a *worldActor) datagram(d *datagram) {
	d.done()
	switch p := a.seats[d.client]; {
	case p == nil:
		a.node.counters.Drop(stats.NoWorld, 1)
	case d.kind == wire.KindReport:
		a.core.Report(p, d.report)
	default:
		a.core.Packet(p, d.packet, false)
	}
}

// message delivers what an actor outside the framework sent.
func (a *worldActor) message(message any, sender *actor.PID) {
	if a.phase == finished {
		return
	}
	switch m := message.(type) {
	case sim.Visit:
		m(a.core)
	case proto.Message:
		a.core.Message(addressOf(sender), m)
	default:
		a.node.counters.Drop(stats.UnknownMessage, 1)
		if count, due := a.unknown.Occur(time.Now()); due {
			a.core.Log().Warn("ignored a message that is not protobuf", "type", fmt.Sprintf("%T", m), "count", count)
		}
	}
}

// stop runs the game's Stop, and asks each session for the packets that it still holds.
func (a *worldActor) stop(cause *session.Error) {
	if a.phase != running {
		return
	}
	a.phase, a.cause = draining, cause
	a.handle.stopTicking()
	a.node.send(a.node.directory, &stopping{world: a.handle})
	a.core.Stop(true)
	a.undrained = maps.Clone(a.seats)
	for c := range a.undrained {
		a.node.send(c.session, &drain{client: c, world: a.handle.pid})
	}
}

func (a *worldActor) finish() {
	a.phase = finished
	a.handle.stopTicking()
	a.node.send(a.node.directory, &ended{world: a.handle})
	close(a.handle.done)
}

// seat is a client in a world: the world's [sim.Peer].
type seat struct {
	*client
	world *worldActor
}

func (s seat) Handled() { s.node.send(s.session, handled{}) }

func (s seat) Joined(p *sim.Player) {
	s.world.seats[s.client] = p
	s.node.counters.Players.Add(1)
	s.node.send(s.session, &joined{world: s.world.handle.pid})
}

func (s seat) Left(cause *session.Error) {
	delete(s.world.seats, s.client)
	delete(s.world.undrained, s.client)
	s.world.release(s.client)
	s.node.counters.Players.Add(-1)
	s.node.send(s.session, &left{cause: cause})
}
