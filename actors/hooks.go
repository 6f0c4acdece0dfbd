package actors

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/monitor"
	"github.com/tactus-go/tactus/session"
)

const (
	// hookTimeout is when the context of a start or end hook ends.
	hookTimeout = 10 * time.Second
	// hookPatience is how long hooks wait for those of an earlier session, or of another node, that ignore their contexts.
	hookPatience = time.Minute
)

// Hooks is the game's code for logins and sessions.
type Hooks struct {
	Authenticate session.Authenticator // may be nil
	Checks       []func(context.Context, session.Identity, net.Addr) error
	Started      []func(context.Context, session.Info) error
	Ended        []func(context.Context, session.Info, *session.Error) error
}

// hookLines keeps each player's start and end hooks in order. Any goroutine may use it.
type hookLines struct {
	mu   sync.Mutex
	last map[string]chan struct{} // by player, until it is closed
}

// add runs a step on a goroutine of its own, and returns what is closed after it. The step is given that of the one before, or nil.
func (l *hookLines) add(player string, step func(before <-chan struct{})) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last == nil {
		l.last = map[string]chan struct{}{}
	}
	before, done := l.last[player], make(chan struct{})
	l.last[player] = done
	go func() {
		defer close(done)
		step(before)
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.last[player] == done {
			delete(l.last, player)
		}
	}()
	return done
}

func (l *hookLines) running(player string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.last[player] != nil
}

func (l *hookLines) all() []chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Values(l.last))
}

func (n *Node) hasHooks() bool { return len(n.config.Hooks.Started)+len(n.config.Hooks.Ended) > 0 }

// sessionStarted returns what is closed once the hooks have run.
func (n *Node) sessionStarted(info session.Info) <-chan struct{} {
	return n.hooks.add(info.Player.ID, func(before <-chan struct{}) {
		n.awaitHooks(before)
		for _, hook := range n.config.Hooks.Started {
			n.runHook("OnSessionStart", info, hook)
		}
	})
}

// sessionEnded is the same for its end, which never overtakes its start.
func (n *Node) sessionEnded(info session.Info, cause session.Error) <-chan struct{} {
	return n.hooks.add(info.Player.ID, func(before <-chan struct{}) {
		if before != nil {
			<-before
		}
		for _, hook := range n.config.Hooks.Ended {
			n.runHook("OnSessionEnd", info, func(ctx context.Context, info session.Info) error { return hook(ctx, info, new(cause)) })
		}
	})
}

func (n *Node) awaitHooks(done <-chan struct{}) {
	if done != nil {
		ctx, cancel := context.WithTimeout(n.serving, hookPatience)
		defer cancel()
		wait(ctx, done)
	}
}

func (n *Node) runHook(name string, info session.Info, hook func(context.Context, session.Info) error) {
	ctx, cancel := context.WithTimeout(n.serving, hookTimeout)
	defer cancel()
	player := info.Player.ID
	alarm := time.AfterFunc(hookTimeout+monitor.StuckAfter, func() { n.report(slog.LevelError, "a session's hook hangs", name, nil, "player", player) })
	defer alarm.Stop()
	info.Player.Attributes = maps.Clone(info.Player.Attributes)
	if err := fault.Try(func() error { return hook(ctx, info) }); err != nil {
		n.counters.FailedHandlers.Add(1)
		n.report(slog.LevelError, "a session's hook failed", name, err, "player", player)
	}
}

// followHooks has a player's next hooks wait for those that still run on the node that its session has come from.
func (a *directoryActor) followHooks(player, node string) {
	ran := make(chan struct{})
	a.ask(node, &meshpb.Envelope{Content: &meshpb.Envelope_Hooks{Hooks: player}}, hookPatience, func(*meshpb.Reply) { close(ran) })
	a.node.hooks.add(player, func(before <-chan struct{}) {
		a.node.awaitHooks(before)
		a.node.awaitHooks(ran)
	})
}

// reportHooks answers followHooks. It does so in the player's line, for which a node that closes waits.
func (a *directoryActor) reportHooks(asker *meshpb.Asker, player string) {
	a.node.hooks.add(player, func(before <-chan struct{}) {
		a.node.awaitHooks(before)
		a.node.later(func(a *directoryActor) { a.answer(asker, new(meshpb.Reply)) })
	})
}

// endSessions ends those that a node still has when it closes, and waits for their hooks.
func (n *Node) endSessions(timeout time.Duration) error {
	if !n.hasHooks() {
		return nil
	}
	var ending sync.WaitGroup
	n.inspect(func(d *directoryActor) {
		ending.Add(len(d.clients))
		for _, c := range d.clients {
			d.give(c, &finish{cause: d.whyClosed(), done: ending.Done})
		}
	})
	ending.Wait()

	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	for _, done := range n.hooks.all() {
		if !wait(ctx, done) {
			return fmt.Errorf("shutdown: the hooks of OnSessionStart and OnSessionEnd did not finish within %v", timeout)
		}
	}
	return nil
}
