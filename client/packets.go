package client

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// Handle sets the handler for the server's packets of type T, reliable or not.
// Update calls it. Packets of a type without a handler are ignored.
func Handle[T proto.Message](c *Client, handler func(packet T)) {
	var zero T
	if any(zero) == nil {
		panic("tactus: client.Handle needs a generated message type: for every type, use client.HandleAll")
	}
	packet := zero.ProtoReflect().Type()
	c.handlers[wire.TypeOf(packet.Descriptor().FullName())] = packetHandler{packet, func(m proto.Message) { handler(as[T](m)) }}
}

// HandleAll adds a handler for every packet whose type is linked into the program.
// Update calls it before the packet's own handler.
func HandleAll(c *Client, handler func(packet proto.Message)) {
	c.onPacket = append(c.onPacket, handler)
}

type packetHandler struct {
	packet protoreflect.MessageType
	handle func(proto.Message) // nil if only the handlers of every packet want it
}

func (c *Client) handle(p wire.Packet) error {
	h, known := c.handlers[p.Type]
	if !known && len(c.onPacket) > 0 {
		if h.packet = p.Type.Find(); h.packet != nil {
			c.handlers[p.Type] = h
		}
	}
	for _, handle := range append(slices.Clip(c.onPacket), h.handle) {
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

// OnRefusal sets a function for Update to call when the server turns down a
// reliable packet that was not a request, or takes too long over it.
func (c *Client) OnRefusal(refused func(cause *session.Error)) { c.onRefusal = refused }

// Send sends a copy of a packet to the service that handles its type, or else to the
// client's world. It does not block. Within a session, reliable packets are handled
// exactly once and in order, even if the connection is lost on the way.
func (c *Client) Send(packet proto.Message) error {
	message, err := c.encodePacket(packet)
	if err != nil {
		return err
	}
	return c.sendReliable(message)
}

// SendUnreliable sends the client's world a packet that may be lost, and is dropped if overtaken.
func (c *Client) SendUnreliable(packet proto.Message) error {
	message, err := c.encodePacket(packet)
	if err != nil {
		return err
	}
	c.latest().SendUnreliablePacket(message)
	return c.Err()
}

func (c *Client) sendReliable(message []byte) error {
	c.mu.Lock()
	channel := c.channel
	c.mu.Unlock()
	if err := c.Err(); err != nil {
		return err
	}
	if channel.Send(message) == nil {
		return errBacklog
	}
	return nil
}

func (c *Client) encodePacket(packet proto.Message) ([]byte, error) {
	payload, err := c.encode(packet)
	if err != nil {
		return nil, err
	}
	seen, gaps := c.seen()
	return wire.Packet{Type: wire.TypeOf(proto.MessageName(packet)), Seen: seen, Gaps: gaps, Payload: payload}.Append(nil), nil
}

// encode marshals a message for the server, within its limit.
func (c *Client) encode(m proto.Message) ([]byte, error) {
	if m == nil {
		return nil, errors.New("the packet is nil")
	}
	c.mu.Lock()
	limit := int(c.welcome.GetMaxPacket())
	c.mu.Unlock()
	payload, err := wire.Marshal(nil, m)
	if err != nil {
		return nil, fmt.Errorf("encode %s: %w", proto.MessageName(m), err)
	}
	if len(payload) > limit {
		return nil, wire.TooLarge("Packet", uint64(len(payload)), limit)
	}
	return payload, nil
}

// seen returns the moment that the player was last shown.
func (c *Client) seen() (wire.Moment, wire.Gaps) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.view == nil {
		return 0, nil
	}
	return c.view.seen, c.view.gaps
}
