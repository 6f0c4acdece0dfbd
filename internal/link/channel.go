package link

import (
	"cmp"
	"errors"
	"sync"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

var (
	errBadCount = wire.Malformed("receipt", errors.New("it counts frames that were never sent, or forgets some"))
	errEnded    = errors.New("the session has ended")
	errOverflow = &session.Error{Code: session.Overflow, Reason: "Connection too slow: too much was waiting to be sent"}
)

// Carrier is a link, as a channel needs it.
type Carrier interface {
	Send(message []byte)
	Close(cause *session.Error)
}

// Channel is the server's end of a session. It carries the numbered frames exactly once
// and in order, over one link after another, and keeps each frame until the peer has counted it.
// Any goroutine may call its methods, and none blocks.
type Channel struct {
	limit int

	mu              sync.Mutex
	link            Carrier
	retained        []byte // frames
	confirmed, sent uint64
	tally           tally
	ended           bool
	cause           *session.Error // the first that End was given
	// One message at a time may be too large to count against the limit: its size, and its number.
	outsized       int
	outsizedNumber uint64
}

// NewChannel returns a channel that keeps up to limit bytes, besides one message of over half that.
func NewChannel(limit int) *Channel { return &Channel{limit: limit} }

// Send queues a copy of a message. It reports false if there is no room, or the channel has ended.
func (c *Channel) Send(message []byte) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(message) > c.limit/2 && c.outsized == 0 {
		c.outsized, c.outsizedNumber = len(message), c.sent+1
	} else if len(c.retained)+len(message) > c.limit+c.outsized {
		return false
	}
	if c.ended {
		return false
	}
	c.retained = wire.AppendFrame(c.retained, message)
	c.sent++
	if c.link != nil {
		c.link.Send(message)
	}
	return true
}

// Deliver is Send for a channel that may be nil. A message that does not fit ends the channel.
func (c *Channel) Deliver(message []byte) {
	if c != nil && !c.Send(message) {
		c.End(errOverflow)
	}
}

// Attach moves the channel to a link whose peer has received so many frames. It
// calls greet with its own count, and then sends again what the peer lacks.
func (c *Channel) Attach(l Carrier, peerReceived uint64, greet func(received uint64)) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended {
		return errEnded
	}
	if err := c.confirm(peerReceived); err != nil {
		return err
	}
	c.link = l
	greet(c.tally.received)
	for r := wire.NewReader(c.retained); r.Len() > 0; {
		l.Send(r.Bytes(r.Varint()))
	}
	return nil
}

// Receive counts a frame of some size, unless its link is no
// longer the channel's: the peer will then send it again. It reports which.
func (c *Channel) Receive(from Carrier, size int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if from != c.link {
		return false
	}
	c.tally.count(c.link, size)
	return true
}

// Confirm takes a receipt from the peer.
func (c *Channel) Confirm(from Carrier, receipt *wirepb.Receipt) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if from != c.link {
		return nil
	}
	return c.confirm(receipt.GetReceived())
}

func (c *Channel) confirm(count uint64) error {
	if count < c.confirmed || count > c.sent {
		return errBadCount
	}
	r := wire.NewReader(c.retained)
	for ; c.confirmed < count; c.confirmed++ {
		r.Bytes(r.Varint())
	}
	if c.confirmed >= c.outsizedNumber {
		c.outsized = 0
	}
	if rest := c.retained[len(c.retained)-r.Len():]; len(rest) > 0 {
		c.retained = rest
	} else {
		c.retained = nil
	}
	return nil
}

// Report sends the peer a receipt, if there is anything new to count.
func (c *Channel) Report() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tally.report(c.link)
}

// End closes the present link, and lets go of the frames. Nothing passes afterwards, on any link.
func (c *Channel) End(cause *session.Error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.link != nil {
		c.link.Close(cause)
	}
	c.ended, c.link, c.retained, c.tally.unreported = true, nil, nil, 0
	c.cause = cmp.Or(c.cause, cause)
}

// Cause returns what [Channel.End] was first given, or nil.
func (c *Channel) Cause() *session.Error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.cause
}

// ChannelState is all that another process needs to go on with a channel.
type ChannelState struct {
	Confirmed, Received uint64
	Retained            []byte
}

// Export ends a channel but not its link, and returns its state. It reports false if the channel had ended.
func (c *Channel) Export() (state ChannelState, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	state, ok = ChannelState{Confirmed: c.confirmed, Received: c.tally.received, Retained: c.retained}, !c.ended
	c.ended, c.link, c.retained, c.tally.unreported = true, nil, nil, 0
	return state, ok
}

// ImportChannel is the inverse of [Channel.Export].
func ImportChannel(limit int, state ChannelState) *Channel {
	c := &Channel{limit: limit, confirmed: state.Confirmed, sent: state.Confirmed, tally: tally{received: state.Received}, retained: state.Retained}
	for r := wire.NewReader(c.retained); r.Len() > 0; c.sent++ {
		r.Bytes(r.Varint())
	}
	if len(c.retained) > limit/2 {
		c.outsized, c.outsizedNumber = len(c.retained), c.sent
	}
	return c
}
