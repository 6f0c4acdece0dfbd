package actors

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/service"
)

// prefix starts the name of each of the framework's actors.
const prefix = "tactus/"

// NewSystem returns an actor system that logs to log.
func NewSystem(log *slog.Logger) *actor.ActorSystem {
	quieter := slog.New(warningsOnly{log.Handler()})
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return quieter }))
	foldRegistry(system.ProcessRegistry.LocalPIDs)
	return system
}

// foldRegistry leaves Proto.Actor 32 of its 32,768 maps of actors. Each keeps about 300 bytes
// from its first use on, so the heap would grow with every session until all had been used.
func foldRegistry(registry *actor.SliceMap) {
	first := registry.LocalPIDs[0]
	for _, other := range registry.LocalPIDs[1:] {
		other.IterCb(first.Set)
	}
	registry.LocalPIDs = slices.Clone(registry.LocalPIDs[:1])
}

// warningsOnly drops Proto.Actor's chatter, which includes the whole of every dead letter.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

func (n *Node) uniqueName(job string) string { return job + n.config.System.ProcessRegistry.NextID() }

// worldName is the same for each life of a world, so that a plain actor's answer finds it.
func worldName(address post.Address) string { return "world/" + address.String() }

// sendToActor gives a plain actor a letter's body, and reports whether it could.
func (n *Node) sendToActor(id string, l *post.Letter) bool {
	system := n.config.System
	_, exists := system.ProcessRegistry.GetLocal(id)
	message, err := l.GetBody().UnmarshalNew()
	if !exists || err != nil || strings.HasPrefix(id, prefix) {
		return false
	}
	var sender *actor.PID
	from := post.AddressOf(l.GetFrom())
	if from != (post.Address{}) && !slices.ContainsFunc(n.config.Services, func(kind *service.Kind) bool { return kind.Name == from.Kind }) {
		sender = system.NewLocalPID(prefix + worldName(from))
	}
	system.Root.RequestWithCustomSender(system.NewLocalPID(id), message, sender)
	return true
}

// addressOf returns the address of a plain actor, or the zero address for nil.
func addressOf(pid *actor.PID) post.Address {
	if pid == nil {
		return post.Address{}
	}
	return post.Address{Kind: post.ActorKind, Key: pid.GetId()}
}
