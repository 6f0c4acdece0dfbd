package server_test

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
)

// traveller is a client that talks, leaves and joins at random, over a link that it breaks at random.
type traveller struct {
	*client.Client
	t      *testing.T
	name   string
	link   *netsim.Link
	faults netsim.Faults
	cuts   chan struct{}

	mu      sync.Mutex
	sockets []io.Closer

	sent, echoed uint32
	resumes      int
	stay         string            // the one that it last heard from
	heard        map[string]uint32 // from each stay
}

func (v *traveller) ListenUDP() (net.PacketConn, error) {
	socket, err := v.link.ListenUDP()
	v.keep(socket, err)
	return socket, err
}

func (v *traveller) DialTCP(ctx context.Context, addr string) (net.Conn, error) {
	socket, err := v.link.DialTCP(ctx, addr)
	v.keep(socket, err)
	return socket, err
}

func (v *traveller) keep(socket io.Closer, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if err == nil {
		v.sockets = append(v.sockets, socket)
	}
}

func (v *traveller) closeSockets() {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, socket := range v.sockets {
		_ = socket.Close() // the client may have been first
	}
	v.sockets = nil
}

// listen checks what the client is sent.
func (v *traveller) listen() {
	client.Handle(v.Client, func(echo *testpb.Note) {
		if echo.Number != v.echoed+1 {
			v.t.Errorf("%s got echo %d after echo %d", v.name, echo.Number, v.echoed)
		}
		v.echoed = echo.Number
	})
	client.Handle(v.Client, func(c *testpb.Command) {
		if c.Target != v.heard[c.Name]+1 || c.Target > 1 && c.Name != v.stay {
			v.t.Errorf("%s got packet %d of %s after packet %d of %s", v.name, c.Target, c.Name, v.heard[v.stay], v.stay)
		}
		v.stay, v.heard[c.Name] = c.Name, c.Target
	})
	v.OnReconnect(func(resumed bool) {
		if v.resumes++; !resumed {
			v.t.Errorf("%s lost its session", v.name)
		}
	})
	v.OnLeave(func(cause *session.Error) {
		if cause.Code != session.Left {
			v.t.Errorf("%s was put out of its world: %v", v.name, cause)
		}
	})
}

func upTo(random *rand.Rand, d time.Duration) time.Duration {
	return time.Duration(random.Int64N(int64(d)))
}

// roam plays until storm ends, and finishes in a world.
func (v *traveller) roam(ctx, storm context.Context, random *rand.Rand) error {
	for {
		err := v.Join(ctx, session.Target{Kind: innKinds[random.IntN(len(innKinds))]})
		if refusal, _ := errors.AsType[*session.Error](err); refusal != nil && refusal.Code == session.Refused {
			continue
		}
		for n := random.IntN(60); n >= 0 && err == nil; n-- {
			v.sent++
			if err = v.Send(&testpb.Note{Number: v.sent}); random.IntN(2) == 0 {
				time.Sleep(upTo(random, 200*time.Millisecond))
			}
		}
		if err != nil || storm.Err() != nil {
			return err
		}
		if err := v.Leave(ctx); err != nil {
			return err
		}
	}
}

func (v *traveller) cutSoon() {
	select {
	case v.cuts <- struct{}{}:
	default:
	}
}

// breakLink makes outages until storm ends. Most end with a reset, and some last until the server notices.
func (v *traveller) breakLink(storm context.Context, random *rand.Rand) {
	for {
		select {
		case <-v.cuts:
		case <-time.After(upTo(random, 4*time.Second)):
		case <-storm.Done():
			return
		}
		v.link.Set(netsim.Faults{Down: true})
		if random.IntN(8) == 0 {
			time.Sleep(upTo(random, 12*time.Second))
		} else {
			time.Sleep(upTo(random, 200*time.Millisecond))
			v.closeSockets()
		}
		v.link.Set(v.faults)
	}
}
