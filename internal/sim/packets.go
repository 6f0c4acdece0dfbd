package sim

import (
	"errors"
	"log/slog"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
)

// maxPutOff bounds the unreliable packets that wait for the next tick. Credits bound the reliable ones.
const maxPutOff = 128

// ErrPutOff is world.PutOff.
var ErrPutOff = errors.New("put off until the next Update")

type packet struct {
	wire.Packet
	reliable bool
	offered  bool // to the runner, which put it off
}

// Packet delivers one of a player's packets.
func (w *World) Packet(p *Player, delivered wire.Packet, reliable bool) {
	pk := packet{Packet: delivered, reliable: reliable}
	switch {
	case p.gone:
	case reliable && p.hasReliablePutOff():
		p.putOff = append(p.putOff, pk)
	case w.process(p, pk, !w.stopped):
	case reliable || len(p.putOff) < maxPutOff:
		pk.offered = true
		p.putOff = append(p.putOff, pk)
	default:
		w.config.Counters.Drop(stats.DatagramFlood, 1)
	}
	w.settle()
}

func (p *Player) hasReliablePutOff() bool {
	for _, pk := range p.putOff {
		if pk.reliable {
			return true
		}
	}
	return false
}

func (w *World) handlePutOff() {
	for _, p := range w.players {
		w.drainPutOff(p)
	}
	w.settle()
}

func (w *World) drainPutOff(p *Player) {
	for _, pk := range p.putOff {
		if p.leaving == nil {
			w.process(p, pk, false)
		}
	}
	p.putOff = nil
}

// process takes a packet through the runner to its handler, and reports whether it completed.
func (w *World) process(p *Player, pk packet, mayPutOff bool) bool {
	h, known := w.handlers[pk.Type]
	handled, expired := false, false
	handle := func() error {
		if expired {
			panic("tactus: a packet was handled after its runner returned: return world.PutOff instead")
		}
		if handled {
			return nil
		}
		handled = true
		return w.dispatch(p, pk.Packet, h)
	}

	err := ErrPutOff
	if w.hooks.Runner != nil && !pk.offered {
		err = try(func() error { return w.hooks.Runner(p, h.packet, handle) })
		if expired = errors.Is(err, ErrPutOff) && mayPutOff && !handled; expired {
			return false
		}
	}
	if errors.Is(err, ErrPutOff) {
		err = try(handle)
	}
	expired = true

	var name string
	if known {
		name = string(h.packet.Descriptor().FullName())
	} else {
		w.config.Counters.Drop(stats.UnknownPacket, 1)
		w.report(slog.LevelWarn, "ignored a packet of a type without a handler", "", nil,
			"player", p.identity.ID, "type", pk.Type)
	}
	if err != nil {
		w.fail("a handler failed", name, err, "player", p.identity.ID)
	}
	if pk.reliable {
		p.peer.Handled()
	}
	return true
}

func (w *World) dispatch(p *Player, pk wire.Packet, h handler) error {
	if h.packet == nil {
		return nil
	}
	m := h.packet.New().Interface()
	if !p.decode(pk.Payload, m) {
		return nil
	}
	p.seen = pk.Seen
	return h.handle(p, m)
}

// decode parses what the player sent, or closes its session.
func (p *Player) decode(payload []byte, m proto.Message) bool {
	err := proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(payload, m)
	if err != nil {
		p.Kick(wire.Malformed(string(proto.MessageName(m)), err))
	}
	return err == nil
}
