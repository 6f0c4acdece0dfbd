package client

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/session"
)

// The pause before each attempt to connect again is jittered, and grows from the first to the longest.
const firstPause, longestPause = 100 * time.Millisecond, 2 * time.Second

// OnDrop sets a function for Update to call when the connection is lost, and the
// client starts trying to get it back. Meanwhile reliable packets wait, and no inputs are sampled.
func (c *Client) OnDrop(dropped func(cause *session.Error)) { c.onDrop = dropped }

// OnReconnect sets a function for Update to call when the connection is back. If the
// session was not resumed, as after a server's crash, the packets that were on their
// way are lost; the player is the same, and keeps its seat if the server has it.
func (c *Client) OnReconnect(reconnected func(resumed bool)) { c.onReconnect = reconnected }

// stayConnected replaces each connection that is lost, until the client ends for good.
func (c *Client) stayConnected(r *connection) {
	defer close(c.stopped)
	for r != nil {
		select {
		case <-r.Closing():
		case <-c.Done():
			cause, _ := errors.AsType[*session.Error](c.Err())
			r.Close(cause)
		}
		cause := r.Cause()
		if !passes(cause) || c.config.ReconnectTimeout < 0 {
			c.end(cause)
		}
		if <-r.finished; c.Err() != nil {
			return
		}
		c.mu.Lock()
		c.inbox.add(event{notice: func() {
			if c.onDrop != nil {
				c.onDrop(cause)
			}
		}})
		c.mu.Unlock()
		r = c.reconnect(cause)
	}
}

// passes reports whether a cause is worth another try.
func passes(cause *session.Error) bool {
	return cause.Code == session.Lost || cause.Code == session.Overflow
}

// reconnect returns a new connection, or ends the client.
func (c *Client) reconnect(lost *session.Error) *connection {
	ctx, cancel := context.WithTimeout(c.alive, c.config.ReconnectTimeout)
	defer cancel()
	for resume, pause := lost.Code != session.Overflow, firstPause; ; {
		conn := c.redial(ctx, &pause)
		if conn == nil {
			c.end(link.ErrLost)
			return nil
		}
		r, err := c.greet(ctx, conn, resume)
		switch cause, _ := errors.AsType[*session.Error](err); {
		case err == nil:
			return r
		case cause == nil, passes(cause), cause.Code == session.Timeout, cause.Code == session.Internal, cause.Code == session.Busy:
		case cause.Code == session.BadResume && resume:
			resume, pause = false, firstPause
		default:
			c.end(cause)
			return nil
		}
	}
}

// redial starts one attempt after another, without waiting for those that hang. It returns nil if ctx ends.
func (c *Client) redial(ctx context.Context, pause *time.Duration) transport.Conn {
	ctx, cancel := context.WithCancel(ctx)
	var attempts sync.WaitGroup
	defer attempts.Wait()
	defer cancel()

	connected := make(chan transport.Conn)
	for {
		select {
		case conn := <-connected:
			return conn
		case <-ctx.Done():
			return nil
		case <-time.After(*pause/2 + rand.N(*pause/2)):
		}
		*pause = min(max(2**pause, longestPause/2), longestPause)
		attempts.Go(func() {
			conn, err := transport.Dial(ctx, c.addr, c.dial)
			if err != nil {
				return
			}
			select {
			case connected <- conn:
			case <-ctx.Done():
				_ = conn.Close() // another attempt came first
			}
		})
	}
}
