package client

import (
	"context"

	"github.com/tactus-go/tactus/internal/lane"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

// takeLane starts the lane that a welcome offers, if any. Nothing waits for it: until it works, the connection carries everything.
func (r *connection) takeLane(welcome *wirepb.Welcome) error {
	if r.client.config.NoLane {
		return nil
	}
	ln, err := lane.Accept(welcome, r.LaneOwner(r))
	if err != nil {
		return wire.Malformed("welcome", err)
	}
	if ln == nil {
		return nil
	}
	r.UseLane(ln.Lane)
	ctx, cancel := context.WithCancel(context.Background())
	r.laneWork.Go(func() {
		<-r.Closing()
		cancel()
	})
	r.laneWork.Go(func() {
		socket, server, err := transport.DialLane(ctx, welcome.GetLane().GetAddress(), r.peer, r.client.dial.Network)
		if err == nil { // otherwise it is as if the lane were blocked
			ln.Run(socket, server)
		}
	})
	return nil
}
