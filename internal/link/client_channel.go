package link

import (
	"cmp"
	"slices"
	"sync"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

// ClientChannel is the client's end of a session: see [Channel]. It sends no more than
// the server's window ahead of its count, and can take back what has not left.
// Any goroutine may call its methods, and none blocks.
type ClientChannel struct {
	limit int

	mu        sync.Mutex
	link      *Link
	window    int
	tally     tally
	confirmed uint64
	// sent is what the link was given after those, and waiting comes after that.
	sent, waiting  []*Outgoing
	sentSize, size int // in bytes: of sent, and of both
}

// Outgoing is a message that a [ClientChannel] has taken.
type Outgoing struct {
	message   []byte
	abandoned bool
}

// NewClientChannel returns a channel that keeps up to limit bytes.
func NewClientChannel(limit int) *ClientChannel { return &ClientChannel{limit: limit} }

// Send queues a message, which it keeps. It returns nil if there is no room.
func (c *ClientChannel) Send(message []byte) *Outgoing {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size+len(message) > c.limit {
		return nil
	}
	out := &Outgoing{message: message}
	c.waiting = append(c.waiting, out)
	c.size += len(message)
	c.pass()
	return out
}

// pass gives an open link the messages that wait, until it has a window's worth.
func (c *ClientChannel) pass() {
	for len(c.waiting) > 0 && c.sentSize < c.window && c.link != nil && !c.link.isClosing() {
		out := c.waiting[0]
		c.waiting[0], c.waiting = nil, c.waiting[1:]
		c.sent = append(c.sent, out)
		c.sentSize += len(out.message)
		c.link.Send(out.message)
	}
}

// Flush sends all that waits, whatever the window, for a link that is about to close.
func (c *ClientChannel) Flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.window = c.limit
	c.pass()
}

// Withdraw sees to it that a message is not sent from now on, and reports whether the server cannot have it.
func (c *ClientChannel) Withdraw(out *Outgoing) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	out.abandoned = true
	i := slices.Index(c.waiting, out)
	if i >= 0 {
		c.waiting = slices.Delete(c.waiting, i, i+1)
		c.size -= len(out.message)
	}
	return i >= 0
}

// Attach moves the channel to a link that has had a welcome, and sends again what the server lacks.
func (c *ClientChannel) Attach(l *Link, welcome *wirepb.Welcome) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.confirm(welcome.GetReceived()); err != nil {
		return err
	}
	// The server takes no more from an old link, so the rest is as if it had never left.
	var lacking []*Outgoing
	for _, out := range c.sent {
		if out.abandoned {
			c.size -= len(out.message)
		} else {
			lacking = append(lacking, out)
		}
	}
	c.link, c.sent, c.sentSize, c.waiting = l, nil, 0, slices.Concat(lacking, c.waiting)
	c.window = cmp.Or(int(welcome.GetWindow()), c.limit)
	l.Send(wire.Receipt(c.tally.received)) // it also tells the server that its new resume token has arrived
	c.pass()
	return nil
}

// Confirm takes the server's count.
func (c *ClientChannel) Confirm(count uint64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.confirm(count); err != nil {
		return err
	}
	c.pass()
	return nil
}

func (c *ClientChannel) confirm(count uint64) error {
	if count < c.confirmed || count-c.confirmed > uint64(len(c.sent)) {
		return errBadCount
	}
	for ; c.confirmed < count; c.confirmed++ {
		size := len(c.sent[0].message)
		c.sent[0], c.sent = nil, c.sent[1:]
		c.sentSize -= size
		c.size -= size
	}
	return nil
}

// Receive counts one of the server's frames.
func (c *ClientChannel) Receive(size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tally.count(c.link, size)
}

// Received returns how many frames have been counted.
func (c *ClientChannel) Received() uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tally.received
}

// Report sends the server a receipt, if there is anything new to count.
func (c *ClientChannel) Report() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tally.report(c.link)
}
