package actors

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/post"
)

const (
	// prefix starts the name of each of the framework's actors.
	prefix      = "tactus/"
	worldPrefix = prefix + "world/"
)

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

func (n *Node) newPID(job string) *actor.PID {
	return n.system.NewLocalPID(prefix + job + n.system.ProcessRegistry.NextID())
}

func (n *Node) worldPID(address post.Address) *actor.PID {
	return n.system.NewLocalPID(worldPrefix + address.String())
}

// spawn starts an actor for which up to limit foreign messages may wait.
func (n *Node) spawn(pid *actor.PID, a actor.Actor, limit int) {
	n.spawnWith(pid, a, newMailbox(n.log, n.counters, limit))
}

func (n *Node) spawnWith(pid *actor.PID, a actor.Actor, m *mailbox) {
	m.fatal = n.underTest
	props := actor.PropsFromProducer(func() actor.Actor { return a }, actor.WithMailbox(func() actor.Mailbox { return m }))
	if _, err := n.system.Root.SpawnNamed(props, pid.GetId()); err != nil {
		panic(err) // the names are ours, and unique
	}
}

func (n *Node) send(to *actor.PID, message any) { n.system.Root.Send(to, message) }

// sendToActor gives a plain actor a letter's body, and reports whether it could.
func (n *Node) sendToActor(id string, l *post.Letter) bool {
	_, exists := n.system.ProcessRegistry.GetLocal(id)
	message, err := l.GetBody().UnmarshalNew()
	if !exists || err != nil || strings.HasPrefix(id, prefix) {
		return false
	}
	var sender *actor.PID
	if from := post.AddressOf(l.GetFrom()); from != (post.Address{}) && n.serviceKind(from.Kind) == nil {
		sender = n.worldPID(from)
	}
	n.system.Root.RequestWithCustomSender(n.system.NewLocalPID(id), message, sender)
	return true
}

// addressOf returns the address of a plain actor, or the zero address for nil.
func addressOf(pid *actor.PID) post.Address {
	if pid == nil {
		return post.Address{}
	}
	return post.Address{Kind: post.ActorKind, Key: pid.GetId()}
}
