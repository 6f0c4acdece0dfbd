package transport

import (
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/netsim"
)

// countedSocket counts the packets in both directions.
type countedSocket struct {
	net.PacketConn
	packets atomic.Int64
}

func (s *countedSocket) ReadFrom(p []byte) (int, net.Addr, error) {
	defer s.packets.Add(1)
	return s.PacketConn.ReadFrom(p)
}

func (s *countedSocket) WriteTo(p []byte, to net.Addr) (int, error) {
	s.packets.Add(1)
	return s.PacketConn.WriteTo(p, to)
}

func TestFlushedDatagramsCarryTheAcks(t *testing.T) {
	for _, kind := range []Kind{QUIC, WebTransport} {
		bubble(t, string(kind), func(t *testing.T) {
			f := &fixture{t: t, sim: netsim.New(1)}
			t.Cleanup(f.sim.Close)
			f.network = f.sim.NewLink(netsim.Faults{Latency: 2 * time.Millisecond})
			udp, tcp, err := f.sim.Listen(simAddr)
			must(t, err)
			socket := &countedSocket{PacketConn: udp}
			f.serve(ServerConfig{UDP: socket, TCP: tcp})
			client, server := f.pair(kind)

			const datagrams = 600
			exchange := func(flush func(Conn)) (packets int64) {
				before := socket.packets.Load()
				for i := range datagrams {
					from, to := client, server
					if i%2 == 1 {
						from, to = to, from
					}
					must(t, from.SendDatagram(make([]byte, MaxDatagram)))
					flush(from)
					_, err := to.ReceiveDatagram()
					must(t, err)
					time.Sleep(6 * time.Millisecond)
				}
				return socket.packets.Load() - before
			}
			// Now and then another core sends a datagram before its flush.
			if plain, flushed := exchange(func(Conn) {}), exchange(Conn.FlushDatagrams); plain < datagrams*1.45 || flushed > datagrams*1.25 {
				t.Errorf("%d datagrams took %d packets, and %d when flushed", datagrams, plain, flushed)
			}
		})
	}
}
