package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

// requestTimeout bounds a request whose context has no deadline.
const requestTimeout = 15 * time.Second

// ErrWithdrawn is in the error of a request, join, leave, list or flush that had not left the client when its
// context, its session or the client ended, as during an outage. It is never sent. Test for it with [errors.Is].
var ErrWithdrawn = errors.New("the request was not sent, and had no effect")

var errNoReply = &session.Error{Code: session.Timeout, Reason: "The server did not answer in time"}

// Request is [Client.Send] for a packet that gets an answer of type Answer. It waits
// until ctx ends, or for 15 s if ctx has no deadline. An error meant for the player
// holds a [*session.Error]. A request that gets no answer may have had its effect,
// unless the error is [ErrWithdrawn].
func Request[Answer proto.Message](ctx context.Context, c *Client, question proto.Message) (Answer, error) {
	var none Answer
	payload, err := c.encode(question)
	if err != nil {
		return none, err
	}
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, requestTimeout, errNoReply)
		defer cancel()
	}
	seen, gaps := c.seen()
	request := &wirepb.Request{Type: uint32(wire.TypeOf(proto.MessageName(question))), Seen: uint64(seen), Gaps: gaps, Payload: payload}
	reply, err := c.request(ctx, &request.Request, &wirepb.Control{Message: &wirepb.Control_Request{Request: request}})
	if err != nil {
		return none, err
	}
	answer := newMessage[Answer]()
	if got, want := wire.TypeID(reply.GetType()), proto.MessageName(answer); got != wire.TypeOf(want) {
		return none, fmt.Errorf("the answer to %s is a %v, not a %s", proto.MessageName(question), got.LogValue(), want)
	}
	if err := proto.Unmarshal(reply.GetPayload(), answer); err != nil {
		return none, fmt.Errorf("decode %s: %w", proto.MessageName(answer), err)
	}
	return answer, nil
}

// Flush waits until the server has handled the reliable packets sent so far. What
// their handlers sent back reliably is then ready for Update.
func (c *Client) Flush(ctx context.Context) error {
	flush := new(wirepb.Flush)
	_, err := c.request(ctx, &flush.Request, &wirepb.Control{Message: &wirepb.Control_Flush{Flush: flush}})
	if err == nil {
		c.awaitPackets(ctx)
	}
	return err
}

// request numbers a control message through id, sends it, and waits for its reply.
func (c *Client) request(ctx context.Context, id *uint32, control *wirepb.Control) (*wirepb.Reply, error) {
	if ctx.Err() != nil {
		return nil, unanswered(context.Cause(ctx), true)
	}
	if c.Err() != nil {
		return nil, c.Err()
	}
	replies := make(chan *wirepb.Reply, 1) // closed if the session is lost
	c.mu.Lock()
	c.lastRequest = max(c.lastRequest+1, 1)
	*id = c.lastRequest
	c.requests[*id] = replies
	channel := c.channel // the one whose end will fail the request
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.requests, *id)
	}()

	sent := channel.Send(wire.Control(control))
	if sent == nil {
		return nil, errBacklog
	}
	var reply *wirepb.Reply
	select {
	case reply = <-replies:
	case <-c.Done():
		if len(replies) == 0 {
			return nil, unanswered(c.Err(), channel.Withdraw(sent))
		}
		reply = <-replies // it came first
	case <-ctx.Done():
		return nil, unanswered(context.Cause(ctx), channel.Withdraw(sent))
	}
	if reply == nil {
		return nil, unanswered(errNewSession, channel.Withdraw(sent))
	}
	if failure := wire.Error(reply.GetError()); failure != nil {
		return nil, failure
	}
	return reply, nil
}

// unanswered adds to the reason for giving up on a request whether it may have had its effect.
// A context's error and the client's own, which programs compare with ==, are added to only if there is news.
func unanswered(cause error, withdrawn bool) error {
	switch {
	case withdrawn:
		return fmt.Errorf("%w (%w)", cause, ErrWithdrawn)
	case errors.Is(cause, errNoReply), errors.Is(cause, errNewSession):
		return fmt.Errorf("%w (the request was sent, and may have had its effect)", cause)
	default:
		return cause
	}
}

// failRequests ends the requests of a session that is lost. The caller holds the lock.
func (c *Client) failRequests() {
	for _, replies := range c.requests {
		close(replies)
	}
	clear(c.requests)
}

// takeReply ends a request. The caller holds the lock.
func (c *Client) takeReply(reply *wirepb.Reply) {
	if replies := c.requests[reply.GetRequest()]; replies != nil {
		delete(c.requests, reply.GetRequest())
		replies <- reply
	} else if cause := wire.Error(reply.GetError()); reply.GetRequest() == 0 && cause != nil && c.inbox.size < maxInbox {
		c.inbox.add(event{notice: func() {
			if c.onRefusal != nil {
				c.onRefusal(cause)
			}
		}})
	}
}
