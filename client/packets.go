package client

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

// Handle sets the handler for the server's packets of type T, reliable or not.
// Update calls it. Packets of a type without a handler are ignored.
//
// A handler that takes a [proto.Message] is given every packet whose type is
// linked into the program, besides the packet's own handler.
func Handle[T proto.Message](c *Client, handler func(packet T)) {
	untyped := func(m proto.Message) { handler(as[T](m)) }
	var zero T
	if any(zero) != nil {
		packet := zero.ProtoReflect().Type()
		c.handlers[wire.TypeOf(packet.Descriptor().FullName())] = packetHandler{packet, untyped}
		return
	}
	c.onPacket = untyped
}

type packetHandler struct {
	packet protoreflect.MessageType
	handle func(proto.Message) // nil if only the handler of every packet wants it
}

func (c *Client) handle(p wire.Packet) error {
	h, known := c.handlers[p.Type]
	if !known && c.onPacket != nil {
		if h.packet = p.Type.Find(); h.packet != nil {
			c.handlers[p.Type] = h
		}
	}
	for _, handle := range []func(proto.Message){c.onPacket, h.handle} {
		if handle == nil || h.packet == nil {
			continue
		}
		m := h.packet.New().Interface()
		if err := proto.Unmarshal(p.Payload, m); err != nil {
			return wire.Malformed(string(proto.MessageName(m)), err)
		}
		handle(m)
	}
	return nil
}

// Flush waits until the server has handled the reliable packets sent so far. What
// their handlers sent back reliably is then ready for Update.
func (c *Client) Flush(ctx context.Context) error {
	return c.request(ctx, func(id uint32) *wirepb.Control {
		return &wirepb.Control{Message: &wirepb.Control_Flush{Flush: &wirepb.Flush{Request: id}}}
	})
}

// Send sends the client's world a copy of a packet, reliably and in order. It does not block.
func (c *Client) Send(packet proto.Message) error { return c.send(packet, c.link.Send) }

// SendUnreliable is [Client.Send] for a packet that may be lost, and is dropped if overtaken.
func (c *Client) SendUnreliable(packet proto.Message) error {
	return c.send(packet, c.link.SendUnreliablePacket)
}

func (c *Client) send(packet proto.Message, send func([]byte)) error {
	if packet == nil {
		return errors.New("the packet is nil")
	}
	if size, limit := proto.Size(packet), int(c.welcome.GetMaxPacket()); size > limit {
		return wire.TooLarge("Packet", uint64(size), limit)
	}
	var seen wire.Moment
	c.mu.Lock()
	if c.view != nil {
		seen = c.view.seen
	}
	c.mu.Unlock()
	message, err := wire.AppendPacket(nil, packet, seen)
	if err != nil {
		return fmt.Errorf("encode %s: %w", proto.MessageName(packet), err)
	}
	send(message)
	return c.Err()
}
