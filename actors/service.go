package actors

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/monitor"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/service"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
)

// serviceHandle is a service actor, seen from outside.
type serviceHandle struct {
	address post.Address
	pid     *actor.PID
	queued  atomic.Int64 // what the directory has sent, and the service has not finished
	resting atomic.Bool  // it has stopped, and will start again if it is sent anything
	done    chan struct{}
	watch   *monitor.Service

	starter string // the player whose packet started it, if any; belongs to the directory
}

type (
	// serviceLetter is a letter that the directory has counted against a service's mailbox.
	// One without a letter says that the service's record is active.
	serviceLetter struct {
		own
		letter *post.Letter
		queued time.Time
	}
	// alarm is one of a service's own timers.
	alarm struct {
		own
		letter *post.Letter
	}
)

// isOverdue reports whether it is a question whose asker has stopped waiting.
func (m *serviceLetter) isOverdue() bool {
	patience := time.Duration(m.letter.GetPatience())
	return patience > 0 && time.Since(m.queued) > patience
}

// serviceActor runs one service. Unlike the other actors, it may block.
type serviceActor struct {
	node     *Node
	handle   *serviceHandle
	kind     *service.Kind
	core     *service.Service // nil until it is needed
	caller   *serviceCall     // nil unless it works for a player's packet
	alarms   map[*alarm]*time.Timer
	setbacks service.Setbacks

	timer  *time.Timer
	idleAt time.Time
	owing  bool          // its record may hold durable letters, so it must be opened again
	pause  time.Duration // before the last attempt at that
}

func (n *Node) spawnService(kind *service.Kind, address post.Address) *serviceHandle {
	h := &serviceHandle{address: address, pid: n.newPID("service"), done: make(chan struct{})}
	a := &serviceActor{node: n, handle: h, kind: kind, alarms: map[*alarm]*time.Timer{}}
	a.timer = time.AfterFunc(kind.IdleTimeout, func() { n.send(h.pid, poke{}) })
	h.watch = n.monitor.WatchService(address, n.log, kind.Timeout, func() int { return int(h.queued.Load()) })
	n.spawn(h.pid, a, maxForeign)
	return h
}

func (a *serviceActor) Receive(ctx actor.Context) {
	a.watch(ctx.Message())
	defer a.handle.watch.End()
	switch m := ctx.Message().(type) {
	case *serviceCall:
		a.work(func() { a.call(m) })
		a.handle.queued.Add(-1)
	case *serviceLetter:
		if m.isOverdue() {
			a.node.counters.Drop(stats.Stalled, 1)
		} else {
			a.work(func() { a.letter(m.letter) })
		}
		a.handle.queued.Add(-1)
	case *alarm:
		if a.alarms[m] != nil {
			delete(a.alarms, m)
			a.work(func() { a.letter(m.letter) })
		}
	case poke:
		if a.owing {
			_ = a.open(service.ToSettle) // it is logged, and tried again
		}
	case shutDown:
		a.close()
		ctx.Stop(ctx.Self())
		return
	case retire:
		ctx.Stop(ctx.Self())
		return
	case *actor.Stopped:
		a.handle.watch.Close()
		a.timer.Stop()
		a.clearAlarms()
		close(a.handle.done)
		return
	default:
		return
	}
	a.carryOn()
}

func (a *serviceActor) work(do func()) {
	a.handle.resting.Store(false)
	do()
	a.idleAt = time.Now().Add(a.kind.IdleTimeout)
}

func (a *serviceActor) call(call *serviceCall) {
	if call.taken.Load() {
		return
	}
	a.caller = call
	defer func() { a.caller = nil }()
	ctx, cancel := context.WithDeadline(a.node.serving, call.deadline)
	defer cancel()
	result, refusal := wire.Result{Failure: errLate}, fault.ForOthers(a.open(service.ToRead))
	if !call.begin() {
		return
	}
	if refusal != nil {
		result.Failure = refusal
	} else if ctx.Err() == nil { // past its deadline, the client has been told that it failed
		began := time.Now()
		result = a.core.Packet(ctx, call.identity, call.frame.packet)
		a.handle.watch.Handled(a.node.packetName(call.frame.packet), time.Since(began))
	}
	if result.Failure != nil && ctx.Err() != nil {
		result.Failure = errLate
	}
	a.node.send(a.node.directory, &serviceDone{call: call, result: result})
}

func (a *serviceActor) letter(l *post.Letter) {
	switch kind := l.GetKind(); {
	case l == nil:
		if a.core == nil || !a.core.Claimed() { // it may have been started already, without reading its record
			a.close()
			a.owing = true
			_ = a.open(service.ToSettle) // it is logged, and tried again
		}
	case kind == post.Durable && !l.GetParked().GetRecalled():
		if cause := a.setbacks.Attempt(l, func() error { return a.deliver(l, service.ToHandle) }); cause != nil {
			a.Post(post.Reply(l, post.Setback, cause))
		}
	case kind == post.Plain, kind == post.Question:
		if err := a.deliver(l, service.ToRead); err != nil && kind == post.Question {
			a.Post(post.Reply(l, post.Answer, fault.ForOthers(err)))
		}
	default:
		_ = a.deliver(l, service.ToSettle) // it is logged, and repeated
	}
}

// deliver fails if the service cannot start, or as [service.Service.Letter] does.
func (a *serviceActor) deliver(l *post.Letter, need service.Need) error {
	if err := a.open(need); err != nil {
		return err
	}
	ctx, cancel := a.inTime()
	defer cancel()
	return a.core.Letter(ctx, l)
}

func (a *serviceActor) inTime() (context.Context, context.CancelFunc) {
	a.handle.watch.Renew()
	return context.WithTimeout(a.node.serving, a.kind.Timeout)
}

// open starts the service if need be, or says why it cannot.
func (a *serviceActor) open(need service.Need) error {
	if a.core != nil && a.core.Serves(need) {
		return nil
	}
	a.close()
	ctx, cancel := a.inTime()
	defer cancel()
	core, err := service.New(service.Config{
		Kind: a.kind, Key: a.handle.address.Key, Store: a.node.config.Store, Log: a.node.log, Counters: a.node.counters, Host: a,
	})
	if err == nil {
		a.core = core
		err = core.Open(ctx, a.owing, need)
	}
	if err != nil {
		a.clearAlarms()
		if fault.Refusal(err) == nil {
			a.node.counters.FailedHandlers.Add(1)
			a.node.report(slog.LevelError, "a service failed to start", a.kind.Name, err, "service", a.handle.address.String())
		}
	}
	if a.core == nil || !a.core.Serves(need) {
		a.close()
		return err
	}
	a.owing = false
	return nil
}

// carryOn sends the durable letters that are due, and stops the service if it is idle.
func (a *serviceActor) carryOn() {
	now := time.Now()
	busy := a.core != nil && !a.core.Spoiled() && a.core.Flush(now)
	if a.core != nil && a.core.Spoiled() {
		a.drop()
	} else if busy {
		a.pause = 0
		a.timer.Reset(post.RetryInterval)
		return
	}
	idle := len(a.alarms) == 0 && !now.Before(a.idleAt)
	if idle {
		a.close()
	}
	switch {
	case a.owing:
		a.pause = post.NextPause(a.pause)
		a.timer.Reset(a.pause)
	case idle:
		a.handle.resting.Store(true)
		a.node.send(a.node.directory, &serviceIdle{service: a.handle})
	case len(a.alarms) == 0:
		a.timer.Reset(a.idleAt.Sub(now))
	}
}

func (a *serviceActor) close() {
	if a.core != nil {
		ctx, cancel := a.inTime()
		defer cancel()
		a.core.Close(ctx)
		a.drop()
	}
}

// drop forgets the running service. Its timers go too, or the next OnStart would double them.
func (a *serviceActor) drop() {
	a.core, a.owing = nil, a.core.Owes()
	a.clearAlarms()
}

func (a *serviceActor) clearAlarms() {
	for _, timer := range a.alarms {
		timer.Stop()
	}
	clear(a.alarms)
}

// Post is part of [service.Host].
func (a *serviceActor) Post(l *post.Letter) { a.node.Post(l) }

// PostAfter is part of [service.Host].
func (a *serviceActor) PostAfter(delay time.Duration, l *post.Letter) bool {
	if len(a.alarms) == a.kind.MaxQueued {
		return false
	}
	m := &alarm{letter: l}
	a.alarms[m] = time.AfterFunc(delay, func() { a.node.send(a.handle.pid, m) })
	return true
}

// Ask is part of [service.Host].
func (a *serviceActor) Ask(ctx context.Context, l *post.Letter) (*post.Letter, error) {
	return a.node.Ask(ctx, l)
}
