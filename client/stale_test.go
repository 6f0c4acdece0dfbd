package client_test

import (
	"log/slog"
	"net"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/tactustest"
)

// transportQueue is how many datagrams quic-go holds, out of the client's reach.
const transportQueue = 32

const congestedFrames = 120

// hearing is what a mock server has had in datagrams.
type hearing struct {
	mu      sync.Mutex
	packets int
	acks    []wire.Ack // one for each report
	inputs  []uint64   // without repeats
}

func (h *hearing) take(datagram []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if wire.Kind(datagram[0]) == wire.KindUnreliablePacket {
		h.packets++
	}
	report, err := wire.ParseReport(datagram[1:])
	if wire.Kind(datagram[0]) != wire.KindReport || err != nil {
		return
	}
	h.acks = append(h.acks, report.Ack)
	for input := range report.Inputs() {
		if !slices.Contains(h.inputs, input.Number) {
			h.inputs = append(h.inputs, input.Number)
		}
	}
}

// gatedSocket sends a packet only if pass says so.
type gatedSocket struct {
	net.PacketConn
	pass func() bool
}

func (s gatedSocket) WriteTo(p []byte, to net.Addr) (int, error) {
	if !s.pass() {
		return len(p), nil
	}
	return s.PacketConn.WriteTo(p, to)
}

// SetReadBuffer and SetWriteBuffer keep quic-go from logging a warning.
func (gatedSocket) SetReadBuffer(int) error  { return nil }
func (gatedSocket) SetWriteBuffer(int) error { return nil }

// uplink is a network on which the client's packets can be held back, as by a congested path.
type uplink struct {
	*netsim.Link
	held chan struct{} // holds a value while they are
}

func (u uplink) ListenUDP() (net.PacketConn, error) {
	socket, err := u.Link.ListenUDP()
	return gatedSocket{socket, func() bool {
		u.held <- struct{}{}
		<-u.held
		return true
	}}, err
}

// congest holds back a client's packets for 2 s of frames, and returns what the server then hears.
// The server sends a snapshot in each of the frames.
func congest(t *testing.T, frame func(*client.Client)) *hearing {
	t.Helper()
	heard := new(hearing)
	synctest.Test(t, func(t *testing.T) {
		network := netsim.New(1)
		defer network.Close()
		udp, tcp, err := network.Listen(tactustest.Addr)
		must(t, err)
		accepted := make(chan transport.Conn, 1)
		server, err := transport.Serve(transport.ServerConfig{UDP: udp, TCP: tcp, Log: slog.New(slog.DiscardHandler), Accept: func(conn transport.Conn) {
			accepted <- conn
			mock{stream: [][]byte{welcome(wire.Version), notesView(60)}, heard: heard.take}.serve(conn)
		}})
		must(t, err)
		defer server.Close()
		path := uplink{network.NewLink(netsim.Faults{Latency: time.Millisecond}), make(chan struct{}, 1)}
		c, err := client.Connect(t.Context(), tactustest.Addr, client.Config{Network: path})
		must(t, err)
		defer c.Close()
		conn := <-accepted
		time.Sleep(100 * time.Millisecond)
		must(t, c.Update())

		path.held <- struct{}{}
		for sequence := range byte(congestedFrames) {
			must(t, conn.SendDatagram([]byte{byte(wire.KindSnapshot), 1, sequence + 1, sequence + 1, 0}))
			time.Sleep(tick)
			frame(c)
		}
		<-path.held
		time.Sleep(time.Second)
	})
	return heard
}

func TestTheNewestReportReplacesThoseThatWaitAndLosesNothing(t *testing.T) {
	heard := congest(t, func(c *client.Client) { must(t, c.SendInput(&testpb.Move{})) })

	if len(heard.acks) > transportQueue {
		t.Errorf("%d reports had waited", len(heard.acks))
	}
	if len(heard.inputs) != congestedFrames || !slices.IsSorted(heard.inputs) {
		t.Errorf("the inputs that arrived are %v", heard.inputs)
	}
	for sequence := uint64(1); sequence <= congestedFrames; sequence++ {
		if !slices.ContainsFunc(heard.acks, func(ack wire.Ack) bool { return ack.Applied>>(ack.Newest-sequence)&1 != 0 }) {
			t.Errorf("snapshot %d was not acknowledged", sequence)
		}
	}
}

func TestAnUnreliablePacketReplacesThoseThatHaveGoneStale(t *testing.T) {
	heard := congest(t, func(c *client.Client) { must(t, c.SendUnreliable(&testpb.Note{})) })

	if fresh := int(100 * time.Millisecond / tick); heard.packets < fresh || heard.packets > transportQueue+fresh {
		t.Errorf("%d packets had waited", heard.packets)
	}
}
