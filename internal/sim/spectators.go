package sim

import (
	"fmt"
	"log/slog"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// barred is the type of an empty packet that stands in for one that a spectator may
// not send, so that its refusal keeps its place in the order of the spectator's packets.
const barred wire.TypeID = 0

var errOnlyWatching = &session.Error{Code: session.Refused, Reason: "Spectators cannot do that"}

// AllowSpectators lets spectators' packets of a type reach the runner and the handler.
func (w *World) AllowSpectators(packet protoreflect.MessageType) {
	w.Declare(fmt.Sprintf("AllowSpectators for %s", packet.Descriptor().FullName()), func() error {
		return w.spectatorPackets.Add(packet, struct{}{})
	})
}

func (w *World) checkSpectatorPackets() error {
	for id, allowed := range w.spectatorPackets {
		if w.handlers.Packets[id].Name() != allowed.Name() {
			return fmt.Errorf("AllowSpectators for %s: the type has no handler: declare one with world.Handle", allowed.Name())
		}
	}
	return nil
}

// fromSpectator returns a spectator's packet, or else what stands in for it.
func (w *World) fromSpectator(p *Player, pk wire.Packet) wire.Packet {
	if w.spectatorPackets[pk.Type].Type != nil {
		return pk
	}
	w.config.Counters.Drop(stats.UnknownPacket, 1)
	w.report(slog.LevelWarn, "refused a spectator's packet: if they may send it, declare that with world.AllowSpectators",
		w.handlers.Packets[pk.Type].Name(), nil, "player", p.identity.ID)
	return wire.Packet{Type: barred, Request: pk.Request}
}
