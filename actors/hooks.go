package actors

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/login"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/session"
)

// Hooks is the game's code for logins and sessions.
type Hooks struct {
	login.Hooks
	Started []func(context.Context, session.Info) error
	Ended   []func(context.Context, session.Info, *session.Error) error
}

// hookLines keeps each player's start and end hooks in order. Any goroutine may use it.
type hookLines struct {
	mu   sync.Mutex
	last map[string]context.Context // by player, until it ends
}

// add runs a step on a goroutine of its own, and returns what ends after it. The step is given that of the one before.
func (l *hookLines) add(player string, step func(before context.Context)) context.Context {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last == nil {
		l.last = map[string]context.Context{}
	}
	before := l.last[player]
	running, end := context.WithCancel(context.Background())
	l.last[player] = running
	go func() {
		defer end()
		step(before)
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.last[player] == running {
			delete(l.last, player)
		}
	}()
	return running
}

// finishBy reports whether all that are running end in time.
func (l *hookLines) finishBy(deadline time.Time) bool {
	l.mu.Lock()
	all := slices.Collect(maps.Values(l.last))
	l.mu.Unlock()
	return !slices.ContainsFunc(all, func(running context.Context) bool {
		return !outlast(context.Background(), running, time.Until(deadline))
	})
}

// outlast waits for hooks, which may be nil, and reports whether they have ended.
func outlast(ctx, hooks context.Context, within time.Duration) bool {
	if hooks == nil {
		return true
	}
	select {
	case <-hooks.Done():
	case <-ctx.Done():
	case <-time.After(within):
	}
	return hooks.Err() != nil
}

func (n *Node) runHooks(h *event.Hook) {
	running := n.hooks.add(h.Info.Player.ID, func(before context.Context) {
		if h.Cause != nil && before != nil { // an end never overtakes its start
			<-before.Done()
		}
		outlast(n.serving, before, patience.EarlierHook)
		switch {
		case h.Node != "":
			question := &meshpb.Envelope{Content: &meshpb.Envelope_Hooks{Hooks: h.Info.Player.ID}}
			_, _ = n.ask(n.serving, &event.Ask{Node: h.Node, Question: question, Patience: patience.EarlierHook}) // or else it goes on
		case h.Cause == nil:
			for _, hook := range n.config.Hooks.Started {
				n.runHook("OnSessionStart", h.Info, hook)
			}
		default:
			for _, hook := range n.config.Hooks.Ended {
				n.runHook("OnSessionEnd", h.Info, func(ctx context.Context, info session.Info) error { return hook(ctx, info, new(*h.Cause)) })
			}
		}
	})
	if h.For != nil {
		go func() {
			outlast(n.serving, running, patience.EarlierHook)
			n.send(h.For, h)
		}()
	}
}

func (n *Node) runHook(name string, info session.Info, hook func(context.Context, session.Info) error) {
	ctx, cancel := context.WithTimeout(n.serving, patience.Hook)
	defer cancel()
	player := info.Player.ID
	alarm := time.AfterFunc(patience.Hook+patience.Stuck, func() { n.report(slog.LevelError, "a session's hook hangs", name, nil, "player", player) })
	defer alarm.Stop()
	info.Player.Attributes = maps.Clone(info.Player.Attributes)
	if err := fault.Try(func() error { return hook(ctx, info) }); err != nil {
		n.Counters.FailedHandlers.Add(1)
		n.report(slog.LevelError, "a session's hook failed", name, err, "player", player)
	}
}

// reportHooks answers the node that a session has gone to. It does so in the player's line, for which a node that closes waits.
func (n *Node) reportHooks(player string, asker *meshpb.Asker) {
	n.hooks.add(player, func(before context.Context) {
		outlast(n.serving, before, patience.EarlierHook)
		n.send(n.Directory, event.Reply{Asker: asker, Reply: new(meshpb.Reply)})
	})
}
