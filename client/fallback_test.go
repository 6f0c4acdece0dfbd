package client_test

import (
	"context"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// stallingSocket is a gatedSocket in both directions.
type stallingSocket struct{ gatedSocket }

func (s stallingSocket) ReadFrom(p []byte) (int, net.Addr, error) {
	for {
		n, from, err := s.PacketConn.ReadFrom(p)
		if err != nil || s.pass() {
			return n, from, err
		}
	}
}

// stalling is a network on which each UDP flow carries so many packets, both ways together.
type stalling struct {
	client.Network
	limit atomic.Int64
	noTCP atomic.Bool
}

const noLimit = 1 << 62

func (s *stalling) ListenUDP() (net.PacketConn, error) {
	socket, err := s.Network.ListenUDP()
	var packets atomic.Int64
	return stallingSocket{gatedSocket{socket, func() bool { return packets.Add(1) <= s.limit.Load() }}}, err
}

func (s *stalling) DialTCP(ctx context.Context, addr string) (net.Conn, error) {
	if s.noTCP.Load() {
		return nil, net.ErrClosed
	}
	return s.Network.DialTCP(ctx, addr)
}

// traveller is a player in the yard, on a stalling network.
type traveller struct {
	*client.Client
	server  *tactustest.Server
	network *stalling
}

func travel(t *testing.T, limit int64, transport client.Transport, test func(t *testing.T, ann traveller)) {
	t.Helper()
	setup := func(s *tactus.Server) { s.AddWorld("yard", newYard, world.Config{}) }
	tactustest.Run(t, tactustest.Config{Setup: setup}, func(t *testing.T, server *tactustest.Server) {
		network := &stalling{Network: server.Network(tactustest.Link{Latency: 20 * time.Millisecond})}
		network.limit.Store(limit)
		c, err := client.Connect(t.Context(), tactustest.Addr, client.Config{Network: network, Transport: transport})
		must(t, err)
		defer c.Close()
		must(t, c.Join(t.Context(), session.Target{Kind: "yard"}))
		test(t, traveller{c, server, network})
	})
}

func (ann traveller) wantTransport(t *testing.T, want client.Transport) {
	t.Helper()
	must(t, ann.Update())
	if got := ann.Transport(); got != want || !ann.Connected() {
		t.Errorf("the transport is %s, connected %t; want %s", got, ann.Connected(), want)
	}
}

// cut lets nothing through for a time, and waits until the client is back.
func (ann traveller) cut(d time.Duration) {
	ann.network.limit.Store(0)
	ann.network.noTCP.Store(true)
	time.Sleep(d)
	ann.network.limit.Store(noLimit)
	time.Sleep(3 * time.Second)
	ann.network.noTCP.Store(false)
}

func TestWhereEachFlowStallsTheSessionGoesOnOverWebSocket(t *testing.T) {
	travel(t, noLimit, "", func(t *testing.T, ann traveller) {
		bodies := client.NewTable[*testpb.Body](ann.Client, "bodies")
		ann.wantTransport(t, client.QUIC)
		body, notes := bodies.MyID(), 0
		client.Handle(ann.Client, func(*testpb.Note) { notes++ })
		ann.OnReconnect(func(resumed bool) {
			if !resumed {
				t.Error("the session was lost")
			}
		})

		ann.network.limit.Store(30)
		must(t, ann.Send(&testpb.Note{}))
		time.Sleep(time.Minute)
		ann.wantTransport(t, client.WebSocket)
		if notes != 1 || bodies.MyID() != body {
			t.Errorf("%d notes came back, and body %d became %d", notes, body, bodies.MyID())
		}
	})
}

func TestAFlowMayStallAtAnyPacketOfItsOpening(t *testing.T) {
	for limit := range int64(20) {
		travel(t, limit, "", func(t *testing.T, ann traveller) {
			time.Sleep(20 * time.Second)
			ann.wantTransport(t, client.WebSocket)
		})
	}
}

func TestAfterAFallbackTheNextConnectionTriesQUICAgain(t *testing.T) {
	travel(t, 30, "", func(t *testing.T, ann traveller) {
		time.Sleep(20 * time.Second)
		ann.wantTransport(t, client.WebSocket)
		ann.network.limit.Store(noLimit)
		ann.server.Crash()
		ann.server.Start()
		time.Sleep(10 * time.Second)
		ann.wantTransport(t, client.QUIC)
	})
}

func TestOutagesAndRestartsInARowDoNotLeadToWebSocket(t *testing.T) {
	travel(t, noLimit, "", func(t *testing.T, ann traveller) {
		for range 3 {
			ann.server.Crash()
			ann.server.Start()
			time.Sleep(5 * time.Second)
			ann.wantTransport(t, client.QUIC)
		}
		for range 3 {
			ann.cut(4 * time.Second)
			ann.wantTransport(t, client.QUIC)
		}
	})
}

func TestAChosenTransportIsNeverLeft(t *testing.T) {
	travel(t, noLimit, client.QUIC, func(t *testing.T, ann traveller) {
		ann.network.limit.Store(30)
		time.Sleep(30 * time.Second)
		if got := ann.Transport(); got != client.QUIC {
			t.Errorf("the transport is %s", got)
		}
	})
}
