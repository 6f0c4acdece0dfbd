package transport

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/internal/netsim"
)

func TestEndsDescribeThemselves(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		client, server := simulate(t, "", ServerConfig{}).pair(kind)
		for _, c := range []Conn{client, server} {
			if c.Kind() != kind || c.HasDatagrams() != (kind != WebSocket) {
				t.Errorf("kind %s, datagrams %t", c.Kind(), c.HasDatagrams())
			}
		}
		if got := client.RemoteAddr().String(); got != simAddr {
			t.Errorf("the client sees the server at %s", got)
		}
		if got := server.RemoteAddr().String(); !strings.HasPrefix(got, "127.1.0.1:") {
			t.Errorf("the server sees the client at %s", got)
		}
	})
}

func TestStreamArrivesWholeOverABadLink(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		f := simulate(t, "", ServerConfig{})
		f.link.Set(netsim.Faults{Latency: 75 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.05, Reorder: 0.05, Duplicate: 0.05})
		client, server := f.pair(kind)
		data := make([]byte, 1<<20) // more than any window
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		var writers sync.WaitGroup
		writers.Go(func() { _, _ = client.Write(data) })
		writers.Go(func() {
			for rest, size := data, 0; len(rest) > 0; size++ {
				n, err := server.Write(rest[:min(size, len(rest))])
				if err != nil {
					return
				}
				rest = rest[n:]
			}
		})
		expect(t, server, string(data))
		expect(t, client, string(data))
		writers.Wait()
	})
}

func TestDatagramsAreCopiedAndCarryTheLargestSize(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		client, server := simulate(t, "", ServerConfig{}).pair(kind)
		if kind == WebSocket {
			if _, err := client.ReceiveDatagram(); !errors.Is(err, errors.ErrUnsupported) || client.SendDatagram(nil) == nil {
				t.Errorf("got %v, want datagrams to be unsupported", err)
			}
			return
		}
		for from, to := range map[Conn]Conn{client: server, server: client} {
			want := bytes.Repeat([]byte{7}, MaxDatagram)
			buffer := bytes.Clone(want)
			must(t, from.SendDatagram(buffer))
			clear(buffer)
			if got, err := to.ReceiveDatagram(); !bytes.Equal(got, want) {
				t.Errorf("received %d other bytes, error %v", len(got), err)
			}
		}
	})
}

// flood writes until c fails, and counts the bytes.
func flood(c Conn, written *atomic.Int64) {
	for {
		n, err := c.Write(make([]byte, 1000))
		if err != nil {
			return
		}
		written.Add(int64(n))
	}
}

func TestWriteBlocksUntilThePeerReads(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		client, server := simulate(t, "", ServerConfig{}).pair(kind)
		var written atomic.Int64
		go flood(server, &written)
		time.Sleep(time.Minute)
		backlog := written.Load()
		if backlog > 128<<10 {
			t.Errorf("wrote %d bytes to a peer that reads nothing", backlog)
		}
		_, err := io.CopyN(io.Discard, client, 4*backlog)
		must(t, err)
	})
}

// blockEveryCall returns a wait for calls on c that cannot end while it is open and its peer is idle.
func blockEveryCall(c Conn) (wait func()) {
	var calls sync.WaitGroup
	calls.Go(func() { awaitEnd(c) })
	calls.Go(func() { flood(c, new(atomic.Int64)) })
	if c.HasDatagrams() {
		calls.Go(func() { _, _ = c.ReceiveDatagram() })
	}
	time.Sleep(time.Second)
	return calls.Wait
}

func TestCloseUnblocksEveryCallAtOnceDuringAnOutage(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		f := simulate(t, "", ServerConfig{})
		client, server := f.pair(kind)
		f.link.Set(netsim.Faults{Down: true})
		for _, c := range []Conn{client, server} {
			wait := blockEveryCall(c)
			wantDuration(t, 0, 0, func() {
				var closers sync.WaitGroup
				for range 3 {
					closers.Go(func() { _ = c.Close() })
				}
				closers.Wait()
				wait()
			})
			if _, err := c.Write([]byte("x")); err == nil {
				t.Error("wrote after Close")
			}
		}
	})
}

func TestCloseUnblocksSendDatagram(t *testing.T) {
	for _, kind := range []Kind{QUIC, WebTransport} {
		bubble(t, string(kind), func(t *testing.T) {
			f := simulate(t, "", ServerConfig{})
			_, server := f.pair(kind)
			f.link.Set(netsim.Faults{Down: true})
			time.AfterFunc(time.Second, func() { _ = server.Close() })
			wantDuration(t, time.Second, time.Second, func() {
				for err := error(nil); err == nil; {
					err = server.SendDatagram(make([]byte, MaxDatagram))
				}
			})
		})
	}
}

func TestPeerLearnsOfCloseInOneTrip(t *testing.T) {
	const latency = 50 * time.Millisecond
	for name, end := range map[string]func(f *fixture, client, server Conn) (peer Conn, end func()){
		"client": func(_ *fixture, client, server Conn) (Conn, func()) { return server, func() { closeAll(client) } },
		"server": func(_ *fixture, client, server Conn) (Conn, func()) { return client, func() { closeAll(server) } },
		"all":    func(f *fixture, client, _ Conn) (Conn, func()) { return client, f.server.Close },
	} {
		t.Run(name, func(t *testing.T) {
			eachKind(t, func(t *testing.T, kind Kind) {
				f := simulate(t, "", ServerConfig{})
				f.link.Set(netsim.Faults{Latency: latency})
				client, server := f.pair(kind)
				peer, end := end(f, client, server)
				wait := blockEveryCall(peer)
				wantDuration(t, latency, latency, func() { end(); wait() })
			})
		})
	}
}

func TestConnSurvivesIdlenessAndAShortOutage(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		f := simulate(t, "", ServerConfig{})
		f.link.Set(netsim.Faults{Latency: 20 * time.Millisecond})
		client, server := f.pair(kind)
		time.Sleep(2 * httpWriteTimeout)
		f.link.Set(netsim.Faults{Down: true})
		send(t, client, "ping")
		time.Sleep(3 * time.Second)
		f.link.Set(netsim.Faults{})
		expect(t, server, "ping")
		send(t, server, "pong")
		expect(t, client, "pong")
	})
}

func TestSilentPeerIsNoticedWithinTenSeconds(t *testing.T) {
	for _, kind := range []Kind{QUIC, WebTransport} {
		bubble(t, string(kind), func(t *testing.T) {
			f := simulate(t, "", ServerConfig{})
			client, server := f.pair(kind)
			time.Sleep(time.Second)
			f.link.Set(netsim.Faults{Down: true})
			wantDuration(t, 5*time.Second, 10*time.Second, func() { awaitEnd(server); awaitEnd(client) })
		})
	}
}

func TestStopAcceptingRefusesAtOnceAndKeepsConns(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		f := simulate(t, "", ServerConfig{})
		client, server := f.pair(kind)
		f.server.StopAccepting()
		wantDuration(t, 0, 0, func() {
			_, err := f.dial(f.addr, DialConfig{Kind: kind})
			if err == nil || !strings.Contains(strings.ToLower(err.Error()), "refused") {
				t.Errorf("got %v, want a refusal", err)
			}
		})
		send(t, server, "still here")
		expect(t, client, "still here")
		if log := f.log.String(); log != "" {
			t.Errorf("logged %s", log)
		}
	})
}

func TestManyClientsConnectAtOnce(t *testing.T) {
	const clients = 200
	eachKind(t, func(t *testing.T, kind Kind) {
		f := simulate(t, "", ServerConfig{})
		f.link.Set(netsim.Faults{Latency: 10 * time.Millisecond})
		var dials sync.WaitGroup
		for range clients {
			dials.Go(func() {
				c, err := f.dial(f.addr, DialConfig{Kind: kind})
				if err != nil {
					t.Error(err)
					return
				}
				t.Cleanup(func() { closeAll(c) })
				_, _ = c.Write([]byte{1})
			})
		}
		dials.Wait()
		time.Sleep(time.Second)
		synctest.Wait()
		if len(f.accepted) != clients {
			t.Errorf("accepted %d of %d", len(f.accepted), clients)
		}
	})
}
