package client

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

// requestTimeout bounds a request whose context has no deadline.
const requestTimeout = 15 * time.Second

var errNoReply = &session.Error{Code: session.Timeout, Reason: "The server did not answer in time"}

// Request is [Client.Send] for a packet that gets an answer of type Answer. It waits
// until ctx ends, or for 15 s if ctx has no deadline. An error meant for the player
// is a [*session.Error]. After a timeout or a lost session, the request may or may
// not have had its effect.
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
	request := &wirepb.Request{Type: uint32(wire.TypeOf(proto.MessageName(question))), Seen: uint64(c.seen()), Payload: payload}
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
	return err
}

// request numbers a control message through id, sends it, and waits for its reply.
func (c *Client) request(ctx context.Context, id *uint32, control *wirepb.Control) (*wirepb.Reply, error) {
	replies := make(chan *wirepb.Reply, 1)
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

	if !channel.Send(wire.Control(control)) {
		return nil, errBacklog
	}
	var reply *wirepb.Reply
	select {
	case reply = <-replies:
	case <-c.Done():
		if len(replies) == 0 {
			return nil, c.Err()
		}
		reply = <-replies // it came first
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if failure := wire.Error(reply.GetError()); failure != nil {
		return nil, failure
	}
	return reply, nil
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
