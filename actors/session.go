package actors

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

const maxNameLength = 64

// What a session takes in order.
type (
	controlFrame struct {
		own
		*wirepb.Control
	}
	packetFrame struct {
		own
		client *client
		packet wire.Packet
	}
	disconnected struct {
		own
		cause *session.Error
	}
	// drain asks a session to send it back after the packets received so far.
	drain struct {
		own
		client *client
		world  *actor.PID
	}
)

// What a session is told by the directory and by worlds.
type (
	joined struct {
		own
		world   *actor.PID
		refusal *session.Error
	}
	handled struct{ own }
	left    struct {
		own
		cause *session.Error
	}
)

// sessionActor owns one client. Its frames go on one at a time, in order. Only
// packets may follow each other without waiting, since their world keeps their order.
type sessionActor struct {
	client    *client
	handshake *time.Timer
	identity  *session.Identity // nil before the handshake
	views     uint32

	world    *actor.PID
	waiting  queue[any]
	inFlight int    // packets that the world has not completed
	resume   func() // set while a join or a leave holds up the rest; it runs when that ends
	request  uint32 // of that join
}

func (a *sessionActor) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *actor.Started:
		a.awaitHello()
	case *controlFrame, *packetFrame, *disconnected, *drain:
		a.waiting.push(m)
	case *joined:
		a.world, a.resume = m.world, nil
		a.reply(a.request, m.refusal)
	case handled:
		a.inFlight--
		a.client.complete(1)
	case *left:
		a.client.Send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Left{Left: wire.Cause(m.cause)}}))
		a.client.complete(a.inFlight)
		resume := a.resume
		a.world, a.inFlight, a.resume = nil, 0, nil
		if resume != nil {
			resume()
		}
	}
	for a.ready() {
		a.take(ctx, a.waiting.pop())
	}
}

// ready reports whether the next frame may go.
func (a *sessionActor) ready() bool {
	if a.resume != nil || a.waiting.len() == 0 {
		return false
	}
	control, ok := a.waiting.peek().(*controlFrame)
	return !ok || control.GetFlush() == nil || a.inFlight == 0
}

func (a *sessionActor) take(ctx actor.Context, next any) {
	switch m := next.(type) {
	case *disconnected:
		a.handshake.Stop()
		a.leave(ctx, m.cause, func() {
			a.resume = func() {} // nothing more is taken
			ctx.Stop(ctx.Self())
		})
	case *drain:
		ctx.Send(m.world, m)
	case *controlFrame:
		a.control(ctx, m.Control)
	case *packetFrame:
		a.packet(ctx, m)
	}
}

func (a *sessionActor) packet(ctx actor.Context, frame *packetFrame) {
	switch {
	case a.identity == nil:
		a.reject(errNoHello)
	case a.world == nil:
		a.client.node.counters.Drop(stats.NoWorld, 1)
		a.client.complete(1)
	default:
		a.inFlight++
		ctx.Send(a.world, frame)
	}
}

var (
	errNoHello     = wire.Malformed("handshake", errors.New("the first frame must be a hello"))
	errSecondHello = wire.Malformed("handshake", errors.New("the client said hello twice"))
)

func (a *sessionActor) control(ctx actor.Context, c *wirepb.Control) {
	switch {
	case a.identity == nil && c.GetHello() != nil:
		a.greet(c.GetHello())
	case a.identity == nil:
		a.reject(errNoHello)
	case c.GetHello() != nil:
		a.reject(errSecondHello)
	case c.GetJoin() != nil:
		a.join(ctx, c.GetJoin())
	case c.GetFlush() != nil:
		a.reply(c.GetFlush().GetRequest(), nil)
	case c.GetLeave() != nil:
		a.leave(ctx, &session.Error{Code: session.Left, Reason: "You left"}, func() {
			a.reply(c.GetLeave().GetRequest(), nil)
		})
	default:
		a.client.complete(1)
	}
}

func (a *sessionActor) awaitHello() {
	timeout := a.client.node.limits.HandshakeTimeout
	a.handshake = time.AfterFunc(timeout, func() {
		a.client.Close(&session.Error{Code: session.Timeout, Reason: fmt.Sprintf("No handshake within %v", timeout)})
	})
}

func (a *sessionActor) greet(hello *wirepb.Hello) {
	name := strings.TrimSpace(hello.GetName())
	switch {
	case hello.GetVersion() != wire.Version:
		a.reject(wire.WrongVersion(hello.GetVersion(), wire.Version))
		return
	case utf8.RuneCountInString(name) > maxNameLength:
		a.reject(&session.Error{Code: session.OverLimit, Reason: fmt.Sprintf("Name too long: the limit is %d characters", maxNameLength)})
		return
	case name == "":
		name = "Guest"
	}
	a.handshake.Stop()
	a.identity = &session.Identity{ID: "guest-" + strings.ToLower(rand.Text()), Name: name}
	a.client.Send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Welcome{Welcome: &wirepb.Welcome{
		Version: wire.Version, PlayerId: a.identity.ID, Name: name, MaxPacket: uint32(a.client.node.limits.MaxPacket),
	}}}))
	a.client.Ping()
	a.client.complete(1)
}

func (a *sessionActor) join(ctx actor.Context, request *wirepb.Join) {
	if a.world != nil {
		a.reply(request.GetRequest(), &session.Error{Code: session.Refused, Reason: "Already in a world: leave it first"})
		return
	}
	a.views++
	a.request, a.resume = request.GetRequest(), func() {}
	ctx.Send(a.client.node.directory, &join{client: a.client, kind: request.GetKind(), identity: *a.identity, view: a.views})
}

// leave gives up the seat, if there is one, and then calls done.
func (a *sessionActor) leave(ctx actor.Context, cause *session.Error, done func()) {
	if a.world == nil {
		done()
		return
	}
	a.resume = done
	ctx.Send(a.world, &leave{client: a.client, cause: cause})
}

// reply completes a request.
func (a *sessionActor) reply(request uint32, failure *session.Error) {
	a.client.Send(wire.Reply(request, failure))
	a.client.complete(1)
}

// reject completes a frame by closing the session.
func (a *sessionActor) reject(cause *session.Error) {
	a.client.Close(cause)
	a.client.complete(1)
}
