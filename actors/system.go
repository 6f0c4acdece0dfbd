package actors

import (
	"context"
	"log/slog"
	"strings"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/sim"
)

// prefix starts the name of each of the framework's actors.
const prefix = "tactus/"

func newSystem(log *slog.Logger) *actor.ActorSystem {
	quieter := slog.New(warningsOnly{log.Handler()})
	return actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return quieter }))
}

// warningsOnly drops Proto.Actor's chatter, which includes the whole of every dead letter.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

func (n *Node) spawn(name string, a actor.Actor) *actor.PID {
	props := actor.PropsFromProducer(func() actor.Actor { return a }, actor.WithMailbox(n.newMailbox))
	pid, err := n.system.Root.SpawnNamed(props, name)
	if err != nil {
		panic(err) // the names are ours, and unique
	}
	return pid
}

func (n *Node) send(to *actor.PID, message any) { n.system.Root.Send(to, message) }

func (n *Node) pidOf(address sim.Address) *actor.PID {
	if address.Kind == sim.ActorKind {
		return n.system.NewLocalPID(address.Key)
	}
	return n.system.NewLocalPID(prefix + address.String())
}

// addressOf is the inverse of pidOf. It gives the zero address for nil.
func addressOf(pid *actor.PID) sim.Address {
	if pid == nil {
		return sim.Address{}
	}
	if name, ours := strings.CutPrefix(pid.GetId(), prefix); ours {
		kind, key, _ := strings.Cut(name, "/")
		return sim.Address{Kind: kind, Key: key}
	}
	return sim.Address{Kind: sim.ActorKind, Key: pid.GetId()}
}
