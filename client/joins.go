package client

import (
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

// joins undoes a join that was given up, without taking the seat from any other. The client's lock guards it.
type joins struct {
	pending int
	// wanted says that the client has a seat that the game asked for, or found at its login.
	wanted bool
	// stray says that a join was given up after it had left, and may take a seat.
	stray bool
	// superseded is closed at the next join or leave.
	superseded chan struct{}
}

// supersedeJoins keeps earlier joins from trying again, and returns what tells this caller the same.
func (c *Client) supersedeJoins() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.joins.superseded != nil {
		close(c.joins.superseded)
	}
	c.joins.superseded = make(chan struct{})
	return c.joins.superseded
}

func (c *Client) beginJoin() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.joins.pending++
}

func (c *Client) endJoin(joined, givenUp bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	j := &c.joins
	j.pending--
	j.wanted = j.wanted || joined && c.view != nil
	j.stray = j.stray || givenUp
	if j.pending > 0 {
		return
	}
	if j.stray && !j.wanted {
		c.channel.Send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Leave{Leave: new(wirepb.Leave)}}))
	}
	j.stray = false
}
