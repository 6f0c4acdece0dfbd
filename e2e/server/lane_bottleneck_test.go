package server_test

import (
	"bytes"
	"context"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

// narrowNetwork has real sockets. All that they receive waits in one deep queue, which lets a megabit a second through.
type narrowNetwork struct {
	loopback
	mu   sync.Mutex
	free time.Time // when the queue will be empty
}

type arrival struct {
	data []byte
	from net.Addr
	due  time.Time
}

// queue is one socket's share of it.
type queue chan arrival

func (n *narrowNetwork) fill(read func([]byte) (int, net.Addr, error)) queue {
	q := make(queue, 1<<15)
	go func() {
		defer close(q)
		for buffer := make([]byte, 1500); len(q) < cap(q); {
			size, from, err := read(buffer)
			if err != nil {
				return
			}
			n.mu.Lock()
			n.free = time.Now().Add(max(0, time.Until(n.free)) + time.Duration(size)*time.Second/megabit)
			q <- arrival{bytes.Clone(buffer[:size]), from, n.free}
			n.mu.Unlock()
		}
	}()
	return q
}

func (q queue) next() (arrival, error) {
	a, open := <-q
	if !open {
		return a, net.ErrClosed
	}
	time.Sleep(time.Until(a.due))
	return a, nil
}

type narrowSocket struct {
	net.PacketConn
	queue queue
}

func (n *narrowNetwork) ListenUDP() (net.PacketConn, error) {
	conn, err := n.loopback.ListenUDP()
	if err != nil {
		return nil, err
	}
	return narrowSocket{conn, n.fill(conn.ReadFrom)}, nil
}

func (s narrowSocket) ReadFrom(b []byte) (int, net.Addr, error) {
	a, err := s.queue.next()
	return copy(b, a.data), a.from, err
}

func (narrowSocket) SetReadBuffer(int) error  { return nil }
func (narrowSocket) SetWriteBuffer(int) error { return nil }

type narrowConn struct {
	net.Conn
	queue queue
	rest  []byte
}

func (n *narrowNetwork) DialTCP(ctx context.Context, addr string) (net.Conn, error) {
	conn, err := n.loopback.DialTCP(ctx, addr)
	if err != nil {
		return nil, err
	}
	return &narrowConn{Conn: conn, queue: n.fill(func(b []byte) (int, net.Addr, error) {
		size, err := conn.Read(b)
		return size, nil, err
	})}, nil
}

func (c *narrowConn) Read(b []byte) (int, error) {
	if len(c.rest) == 0 {
		a, err := c.queue.next()
		if err != nil {
			return 0, err
		}
		c.rest = a.data
	}
	n := copy(b, c.rest)
	c.rest = c.rest[n:]
	return n, nil
}

// The world offers the link half as much again as it carries, so the queue stays short only if the lane holds back.
func TestThroughABottleneckOfRealSocketsSnapshotsStayFreshAndTheStreamGetsItsShare(t *testing.T) {
	var all sync.WaitGroup
	for _, transport := range []client.Transport{client.QUIC, client.WebSocket} {
		all.Go(func() { t.Run(string(transport), func(t *testing.T) { playThroughARealBottleneck(t, transport) }) })
	}
	all.Wait()
}

func playThroughARealBottleneck(t *testing.T, transport client.Transport) {
	const ticksPerNote, calmSnapshots = 2, 60
	var tick, sent atomic.Uint64
	var stirring atomic.Bool
	addr := serveOnLoopback(t, func(s *tactus.Server) {
		s.AddWorld("arena", script{start: spawn(600), update: func(g *game) {
			tick.Store(g.Tick())
			if !stirring.Load() {
				return
			}
			for _, body := range g.bodies.All() {
				body.X, body.Y = 2000*g.Rand().Float32(), 2000*g.Rand().Float32()
			}
			for p := range g.Players() {
				if g.Tick()%ticksPerNote == 0 {
					p.Send(kilobyteNote)
					sent.Add(1)
				}
			}
		}}.constructor(new(record)), world.Config{Bandwidth: 4 * megabit})
	})
	ann, err := client.Connect(t.Context(), addr, client.Config{Transport: transport, Network: new(narrowNetwork)})
	must(t, err)
	defer ann.Close()
	var received, began, calmSince uint64
	client.Handle(ann, func(*testpb.Note) { received++ })
	must(t, ann.Join(t.Context(), session.Target{Kind: "arena"}))

	for range 60 * 60 {
		must(t, ann.Update())
		time.Sleep(period)
		switch now := ann.Stats(); {
		case !stirring.Load():
			began, calmSince = now.Tick, now.Snapshots
			stirring.Store(now.Lane)
		case now.Tick < began+2*60, !now.Lane, tick.Load() > now.Tick+30, sent.Load() > received+30/ticksPerNote:
			calmSince = now.Snapshots
		case now.Snapshots >= calmSince+calmSnapshots:
			return
		}
	}
	t.Errorf("she is still %d ticks and %d notes behind", tick.Load()-ann.Stats().Tick, sent.Load()-received)
}
