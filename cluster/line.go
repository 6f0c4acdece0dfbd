package cluster

import (
	"context"
	"fmt"
	"net"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"google.golang.org/grpc"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
)

// line is the way to one peer. It connects again by itself, and what is sent meanwhile waits.
type line struct {
	port *port
	to   *actor.PID
	open context.Context
	// hangUp drops the connection, and what is queued for it.
	hangUp  context.CancelFunc
	failure atomic.Pointer[string] // why the latest attempt to connect failed, if it did
}

// dial returns a line that lasts until ctx ends. Proto.Actor keeps connections by their targets, and reports
// an end seconds late. So each line has a target of its own, or that report would cut its successor's.
func (p *port) dial(ctx context.Context, address string) *line {
	target := fmt.Sprintf("passthrough://%d/%s", p.dialled.Add(1), address)
	l := &line{port: p, to: actor.NewPID(target, portActor)}
	l.open, l.hangUp = context.WithCancel(ctx)
	p.lines.Store(target, l)
	context.AfterFunc(l.open, func() {
		p.lines.Delete(target)
		p.system.EventStream.Publish(&remote.EndpointTerminatedEvent{Address: target})
	})
	return l
}

func (l *line) send(parcel *meshpb.Parcel) {
	if l.open.Err() == nil {
		l.port.system.Root.Send(l.to, parcel)
	}
}

// problem says, for a person, why nothing may be getting through.
func (l *line) problem() string {
	if cause := l.failure.Load(); cause != nil {
		return *cause
	}
	return "it does not answer, or cannot connect back to " + l.port.address
}

// openStream has Proto.Actor's stream wait for its peer, and end with its line. Left to
// itself, Proto.Actor answers a failure to connect by dropping all that is sent for 2 s.
func (p *port) openStream(_ context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	found, _ := p.lines.Load(conn.Target())
	l, ok := found.(*line)
	if !ok {
		return nil, net.ErrClosed
	}
	stream, err := open(l.open, desc, conn, method, options...)
	if err != nil {
		l.failure.Store(new(causeOf(err)))
		stream, err = open(l.open, desc, conn, method, append(options, grpc.WaitForReady(true))...)
	}
	if err == nil {
		l.failure.Store(nil)
	}
	return stream, err
}
