package actors

import (
	"cmp"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// What a session is told about its frames.
type (
	// handled completes the oldest frame in flight: with result, or else once later has come.
	handled struct {
		own
		result wire.Result
		later  *confirmation
	}
	// drain asks a session to send it back after the packets received so far.
	drain struct {
		own
		client *client
		world  *worldHandle
	}
)

// sessionActor owns one player. Its frames go on one at a time, in order. Only
// packets for its world may follow each other without waiting, since the world keeps their order.
//
// session_connection.go has its connections, session_seat.go its place in a world,
// session_service.go its calls to services, session_stall.go those that hang, session_move.go its moves
// between nodes, session_oust.go its end from outside, and session_hooks.go what the game is told of it.
type sessionActor struct {
	node     *Node
	client   *client
	identity session.Identity
	attachment
	seat
	journey
	announcer

	waiting  queue[any]
	inFlight queue[*frame] // with the world
	call     *serviceCall  // with a service
	behind   *serviceCall  // still with a service, though the line has gone on
	unsaved  int           // how many frames wait for their confirmations
	taken    int           // how many connections and seats the directory has sent
	reported int           // taken, when it last told the directory that it is idle
}

func (a *sessionActor) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *attach:
		a.attach(m)
	case *welcomed:
		a.welcomed(m)
	case *disconnected:
		a.disconnected(m)
	case *expired:
		a.expired(m)
	case *kick:
		a.end(m.cause)
	case *oust:
		a.oust(m)
	case *bar:
		if m == a.bar {
			a.liftBar()
		}
	case *finish:
		a.finish(m)
	case hooksRan:
		a.hooksRunning--
	case *frame:
		a.receive(m)
	case *drain:
		a.waiting.push(m)
	case *offer:
		a.takeOffer(m)
	case *found:
		a.found(m)
	case *moved:
		a.moved(m)
	case *pack:
		a.pack(m)
	case *unpack:
		a.unpack(m)
	case poke:
		a.stays = false
	case graceOver:
		if a.expected != nil {
			a.stopExpecting()
		}
	case *joined:
		a.joined(m)
	case *handled:
		a.handled(m)
	case *confirmation:
		a.confirmed(m)
	case *left:
		a.left(m)
	case *serviceDone:
		a.serviceDone(m)
	case *serviceLate:
		a.serviceLate(m)
	case retire:
		ctx.Stop(ctx.Self())
		return
	case *actor.Stopped:
		a.stopWaiting()
		a.liftBar()
		stop(a.expected)
		return
	}
	a.syncSeat()
	a.advance()
	if a.idle() && a.reported != a.taken {
		a.reported = a.taken
		a.node.send(a.node.directory, &sessionIdle{client: a.client, taken: a.taken})
	}
}

// advance takes what is in line, as far as it can.
func (a *sessionActor) advance() {
	for {
		a.leaveCallIfDue()
		a.leaveIfDraining()
		if !a.ready() {
			return
		}
		a.take(a.waiting.pop())
	}
}

// receive puts a frame in line, unless the end of its session overtook it: a join would then take a seat that nobody gives up.
func (a *sessionActor) receive(f *frame) {
	switch {
	case f.channel != a.client.channel.Load():
		<-a.client.credits
	case f.control.GetApproached() != nil: // the world must not wait for the line
		if <-a.client.credits; a.world != nil {
			a.node.send(a.world.pid, &approached{id: a.client.id})
		}
	default:
		a.waiting.push(f)
	}
}

func (a *sessionActor) busy() bool {
	return a.joining != nil || a.leaving != nil || a.call != nil || a.following || a.expected != nil
}

func (a *sessionActor) idle() bool {
	return a.connection == nil && a.expiry == nil && a.world == nil && a.unsaved == 0 && a.bar == nil && a.hooksRunning == 0 && !a.busy()
}

// ready reports whether the next in line may go.
func (a *sessionActor) ready() bool {
	if a.busy() || a.waiting.len() == 0 {
		return false
	}
	f, isFrame := a.waiting.peek().(*frame)
	return !isFrame || a.inFlight.len()+a.unsaved == 0 ||
		f.control.GetLeave() != nil || f.control == nil && a.node.routes[f.packet.Type] == nil
}

func (a *sessionActor) take(next any) {
	switch m := next.(type) {
	case *frame:
		a.takeFrame(m)
	case *drain:
		a.node.send(m.world.pid, m)
	case *offer:
		a.consider(m)
	case *depart:
		a.leave(m, m.cause)
	}
}

var errNoWorld = &session.Error{Code: session.Unhandled, Reason: "No service handles that request, and the client is in no world"}

func (a *sessionActor) takeFrame(f *frame) {
	switch c := f.control; {
	case c.GetJoin() != nil:
		f.request = c.GetJoin().GetRequest()
		a.join(f)
	case c.GetLeave() != nil:
		f.request = c.GetLeave().GetRequest()
		a.leave(f, errLeft)
	case c.GetList() != nil:
		f.request = c.GetList().GetRequest()
		a.call = &serviceCall{frame: f} // the directory answers as a service would
		a.node.send(a.node.directory, &list{call: a.call})
	case a.isStalled(f):
		f.request = cmp.Or(f.request, c.GetFlush().GetRequest())
		a.node.counters.Drop(stats.Stalled, 1)
		a.complete(f, wire.Result{Failure: errStalled})
	case c != nil:
		f.request = c.GetFlush().GetRequest()
		a.complete(f, wire.Result{})
	case a.node.routes[f.packet.Type] != nil:
		a.callService(f, a.node.routes[f.packet.Type])
	case a.world == nil:
		a.node.counters.Drop(stats.NoWorld, 1)
		a.complete(f, wire.Result{Failure: errNoWorld})
	default:
		a.inFlight.push(f)
		a.node.send(a.world.pid, f)
	}
}

func (a *sessionActor) handled(m *handled) {
	if f := a.inFlight.pop(); m.later == nil {
		a.complete(f, m.result)
	} else {
		m.later.frame = f
		a.unsaved++
	}
}

func (a *sessionActor) confirmed(m *confirmation) {
	a.complete(m.frame, m.result)
	a.unsaved--
	if a.following {
		a.follow(a.destination)
	}
}

// complete ends a frame, and returns its credit.
func (a *sessionActor) complete(f *frame, result wire.Result) {
	a.reply(f, result)
	<-a.client.credits
}

// reply tells the client how a request went, or that a plain packet was turned down.
func (a *sessionActor) reply(f *frame, result wire.Result) {
	if failure := result.Failure; f.request != 0 ||
		failure != nil && (failure.Code == session.Refused || failure.Code == session.Timeout || failure.Code == session.Busy) {
		a.client.sendOn(f.channel, wire.Reply(f.request, result))
	}
}

func stop(t *time.Timer) {
	if t != nil {
		t.Stop()
	}
}
