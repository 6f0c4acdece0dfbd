package actors

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/service"
	"github.com/tactus-go/tactus/internal/wire"
)

// serviceHandle is a service actor, seen from outside.
type serviceHandle struct {
	address post.Address
	pid     *actor.PID
	queued  atomic.Int64 // what the directory has sent, and the service has not finished
	resting atomic.Bool  // it has stopped, and will start again if it is sent anything
	done    chan struct{}
}

// serviceLetter is a letter that the directory has counted against a service's mailbox.
// One without a letter only starts the service.
type serviceLetter struct {
	own
	letter *post.Letter
}

// serviceActor runs one service. Unlike the other actors, it may block.
type serviceActor struct {
	node   *Node
	handle *serviceHandle
	kind   *service.Kind
	core   *service.Service // nil until it is needed

	timer     *time.Timer
	busyUntil time.Time // it is idle from then on
	owing     bool      // its record may hold durable letters, so it must be opened again
}

func (n *Node) spawnService(kind *service.Kind, key string) *serviceHandle {
	h := &serviceHandle{address: post.Address{Kind: kind.Name, Key: key}, pid: n.newPID("service"), done: make(chan struct{})}
	a := &serviceActor{node: n, handle: h, kind: kind}
	a.timer = time.AfterFunc(kind.IdleTimeout, func() { n.send(h.pid, poke{}) })
	n.spawn(h.pid, a, maxForeign)
	return h
}

func (a *serviceActor) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *serviceCall:
		a.work(m.deadline, func(ctx context.Context, opened bool) { a.call(ctx, m, opened) })
	case *serviceLetter:
		a.work(time.Now().Add(a.kind.Timeout), func(ctx context.Context, opened bool) { a.letter(ctx, m.letter, opened) })
	case poke:
		if a.owing {
			a.open()
		}
		a.carryOn()
	case shutDown:
		a.close()
		close(a.handle.done)
		ctx.Stop(ctx.Self())
	case retire:
		ctx.Stop(ctx.Self())
	case *actor.Stopped:
		a.timer.Stop()
	}
}

func (a *serviceActor) work(deadline time.Time, do func(ctx context.Context, opened bool)) {
	defer a.handle.queued.Add(-1)
	a.handle.resting.Store(false)
	ctx, cancel := context.WithDeadline(a.node.serving, deadline)
	defer cancel()
	do(ctx, a.open())
	a.stayUntil(time.Now().Add(a.kind.IdleTimeout))
	a.carryOn()
}

func (a *serviceActor) call(ctx context.Context, call *serviceCall, opened bool) {
	result := wire.Result{Failure: fault.ErrInternal}
	if opened && ctx.Err() == nil { // past its deadline, the client has been told that it failed
		result = a.core.Packet(ctx, call.identity, call.frame.packet)
	}
	if result.Failure != nil && ctx.Err() != nil {
		result.Failure = errLate
	}
	a.node.send(a.node.directory, &serviceDone{call: call, result: result})
}

func (a *serviceActor) letter(ctx context.Context, l *post.Letter, opened bool) {
	switch {
	case l == nil:
		a.owing = !opened
	case opened:
		a.core.Letter(ctx, l)
	case l.GetKind() == post.Question:
		a.Post(post.Reply(l, post.Answer, fault.ErrInternal))
	}
}

// open starts the service if need be, and reports whether it is running.
func (a *serviceActor) open() bool {
	if a.core != nil {
		return true
	}
	ctx, cancel := context.WithTimeout(a.node.serving, a.kind.Timeout)
	defer cancel()
	core, err := service.New(service.Config{
		Kind: a.kind, Key: a.handle.address.Key, Store: a.node.config.Store, Log: a.node.log, Counters: a.node.counters, Host: a,
	})
	if err == nil {
		err = core.Open(ctx, a.owing)
	}
	if err != nil {
		a.node.counters.FailedHandlers.Add(1)
		a.node.report(slog.LevelError, "a service failed to start", a.kind.Name, err, "service", a.handle.address.String())
		return false
	}
	a.core, a.owing = core, false
	return true
}

// carryOn sends the durable letters that are due, and stops the service if it is idle.
func (a *serviceActor) carryOn() {
	now := time.Now()
	if a.core != nil && a.core.Spoiled() {
		a.core, a.owing = nil, true
	}
	switch {
	case a.owing:
		a.timer.Reset(storeRetry)
	case a.core != nil && a.core.Flush(now):
		a.timer.Reset(post.RetryInterval)
	case now.Before(a.busyUntil):
		a.timer.Reset(a.busyUntil.Sub(now))
	default:
		a.close()
		a.handle.resting.Store(true)
		a.node.send(a.node.directory, &serviceIdle{service: a.handle})
	}
}

func (a *serviceActor) close() {
	if a.core != nil {
		ctx, cancel := context.WithTimeout(a.node.serving, a.kind.Timeout)
		defer cancel()
		a.core.Close(ctx)
		a.core = nil
	}
}

func (a *serviceActor) stayUntil(t time.Time) {
	if t.After(a.busyUntil) {
		a.busyUntil = t
	}
}

// Post is part of [service.Host].
func (a *serviceActor) Post(l *post.Letter) { a.node.Post(l) }

// PostAfter is part of [service.Host].
func (a *serviceActor) PostAfter(delay time.Duration, l *post.Letter) {
	a.stayUntil(time.Now().Add(delay + a.kind.IdleTimeout))
	time.AfterFunc(delay, func() { a.node.Post(l) })
}

// Ask is part of [service.Host].
func (a *serviceActor) Ask(ctx context.Context, l *post.Letter) (*post.Letter, error) {
	return a.node.Ask(ctx, l)
}
