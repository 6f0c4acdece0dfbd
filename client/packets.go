package client

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/wire"
)

// Handle sets the handler for the server's packets of type T, reliable or not.
// Update calls it. Packets of a type without a handler are ignored.
func Handle[T proto.Message](c *Client, handler func(packet T)) {
	name := proto.MessageName(newMessage[T]())
	c.handlers[wire.TypeOf(name)] = func(payload []byte) error {
		packet := newMessage[T]()
		if err := proto.Unmarshal(payload, packet); err != nil {
			return wire.Malformed(string(name), err)
		}
		handler(packet)
		return nil
	}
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
