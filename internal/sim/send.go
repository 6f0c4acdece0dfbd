package sim

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/wire"
)

// maxPacket is the size of the largest packet to a player, well within what a session may queue.
const maxPacket = 4 << 20

// outgoing is an encoded packet.
type outgoing struct {
	message  []byte
	reliable bool
}

// Send sends the player a packet.
func (p *Player) Send(m proto.Message, reliable bool) {
	p.send(outgoing{p.world.encode(m), reliable})
}

// Broadcast sends every player a packet.
func (w *World) Broadcast(m proto.Message, reliable bool) {
	out := outgoing{w.encode(m), reliable}
	for _, p := range w.players {
		p.send(out)
	}
}

func (p *Player) send(out outgoing) {
	switch {
	case p.gone:
	case !p.seated:
		p.greeting = append(p.greeting, outgoing{slices.Clone(out.message), out.reliable})
	case out.reliable:
		p.peer.Send(out.message)
	default:
		p.peer.SendUnreliablePacket(out.message)
	}
}

// encode returns a packet's message, valid until the next call. It panics if m cannot be sent.
func (w *World) encode(m proto.Message) []byte {
	mustExist(m)
	descriptor := m.ProtoReflect().Descriptor()
	name := descriptor.FullName()
	if !w.sendable[name] {
		if hidden := replica.HiddenField(descriptor); hidden != nil {
			panic(fmt.Errorf("tactus: sending %s would reveal the hidden field %s: send a message without it",
				name, hidden.FullName()))
		}
		w.sendable[name] = true
	}
	message, err := wire.AppendPacket(w.scratch[:0], m, 0)
	if err == nil && len(message) > maxPacket {
		err = wire.TooLarge("packet", uint64(len(message)), maxPacket)
	}
	if err != nil {
		panic(fmt.Errorf("tactus: cannot send %s: %w", name, err))
	}
	w.scratch = message
	return message
}
