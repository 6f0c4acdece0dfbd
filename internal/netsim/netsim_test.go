package netsim

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

const (
	serverAddr = "127.0.0.1:4433"
	latency    = 50 * time.Millisecond
)

type fixture struct {
	network  *Network
	link     *Link
	udp      net.PacketConn
	listener net.Listener
}

func setUp(t *testing.T, seed uint64, faults Faults) fixture {
	t.Helper()
	n := New(seed)
	t.Cleanup(n.Close)
	udp, listener, err := n.Listen(serverAddr)
	wantError(t, err, nil)
	return fixture{n, n.NewLink(faults), udp, listener}
}

func (f fixture) tcpPair(t *testing.T) (client, server net.Conn) {
	t.Helper()
	client, err := f.link.DialTCP(t.Context(), serverAddr)
	wantError(t, err, nil)
	server, err = f.listener.Accept()
	wantError(t, err, nil)
	return client, server
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

const datagramCount = 2000

// arrivals sends numbered datagrams, one each millisecond, and returns the numbers as they arrive.
func arrivals(t *testing.T, seed uint64, faults Faults, toServer bool) (numbers []int) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		f := setUp(t, seed, faults)
		to, err := f.link.ListenUDP()
		wantError(t, err, nil)
		from := f.udp
		if toServer {
			from, to = to, from
		}
		start := time.Now()
		go func() {
			for i := range uint16(datagramCount) {
				_, _ = from.WriteTo(binary.BigEndian.AppendUint16(nil, i), to.LocalAddr())
				time.Sleep(time.Millisecond)
			}
		}()
		_ = to.SetReadDeadline(start.Add(time.Minute))
		for p := make([]byte, 2); ; {
			if _, _, err := to.ReadFrom(p); err != nil {
				return
			}
			number := int(binary.BigEndian.Uint16(p))
			numbers = append(numbers, number)
			delay := time.Since(start) - time.Duration(number)*time.Millisecond
			if delay < faults.Latency || faults.Reorder == 0 && delay > faults.Latency+faults.Jitter {
				t.Errorf("datagram %d took %v", number, delay)
			}
		}
	})
	return numbers
}

func TestEachFaultActsOnDatagramsInBothDirections(t *testing.T) {
	for _, c := range []struct {
		faults      Faults
		least, most int
	}{
		{Faults{Latency: latency, Jitter: latency}, datagramCount, datagramCount},
		{Faults{Latency: latency, Reorder: 0.1}, datagramCount, datagramCount},
		{Faults{Loss: 0.1}, 1750, 1850},
		{Faults{Duplicate: 0.1}, 2150, 2250},
		{Faults{Down: true}, 0, 0},
		{Faults{BlockUDP: true}, 0, 0},
	} {
		for _, toServer := range []bool{true, false} {
			got := arrivals(t, 1, c.faults, toServer)
			if len(got) < c.least || len(got) > c.most || slices.IsSorted(got) != (c.faults.Reorder == 0) {
				t.Errorf("%+v: %d arrived, in order: %t", c.faults, len(got), slices.IsSorted(got))
			}
		}
	}
}

func TestTheSeedDecidesTheFaults(t *testing.T) {
	faults := Faults{Latency: latency, Jitter: latency, Loss: 0.1, Reorder: 0.1, Duplicate: 0.1}
	first := arrivals(t, 1, faults, true)
	if !slices.Equal(first, arrivals(t, 1, faults, true)) || slices.Equal(first, arrivals(t, 2, faults, true)) {
		t.Error("arrivals do not follow the seed")
	}
}

func TestTCPShowsLossAsDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := setUp(t, 1, Faults{Latency: latency, Loss: 0.2, BlockUDP: true}).tcpPair(t)
		start := time.Now()
		var want []byte
		for i := range byte(100) {
			want = append(want, i)
			_, _ = client.Write([]byte{i})
		}
		_ = client.Close()
		got, err := io.ReadAll(server)
		if err != nil || !slices.Equal(got, want) || time.Since(start) < latency+minRetransmission {
			t.Errorf("after %v, read %v, error %v", time.Since(start), got, err)
		}
	})
}

func TestTCPStallsThroughAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := setUp(t, 1, Faults{Latency: latency})
		client, server := f.tcpPair(t)
		start := time.Now()
		_, _ = client.Write([]byte("in flight,"))
		f.link.Set(Faults{Latency: latency, Down: true})
		_, _ = client.Write([]byte("held"))
		_ = client.Close()
		time.AfterFunc(time.Minute, func() { f.link.Set(Faults{Latency: latency}) })
		_, _ = server.Read(make([]byte, 1))
		if took := time.Since(start); took != time.Minute+latency {
			t.Errorf("the first byte took %v", took)
		}
		if rest, _ := io.ReadAll(server); string(rest) != "n flight,held" {
			t.Errorf("read %q", rest)
		}
	})
}

func TestTCPWriteBlocksUntilItsDeadlineOrThePeersClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := setUp(t, 1, Faults{Latency: latency}).tcpPair(t)
		_ = client.SetDeadline(time.Now().Add(time.Second))
		n, err := client.Write(make([]byte, 2*pipeSize))
		wantError(t, err, os.ErrDeadlineExceeded)
		if n != pipeSize {
			t.Errorf("wrote %d bytes", n)
		}
		_, err = client.Read(make([]byte, 1))
		wantError(t, err, os.ErrDeadlineExceeded)

		_ = client.SetDeadline(time.Time{})
		time.AfterFunc(time.Second, func() { _ = server.Close() })
		_, err = client.Write([]byte{0})
		wantError(t, err, syscall.EPIPE)
	})
}

func TestAnAddressIsFreeAgainOnceClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := setUp(t, 1, Faults{})
		_, _, err := f.network.Listen(serverAddr)
		wantError(t, err, syscall.EADDRINUSE)
		wantError(t, errors.Join(f.udp.Close(), f.listener.Close()), nil)
		_, err = f.link.DialTCP(t.Context(), serverAddr)
		wantError(t, err, syscall.ECONNREFUSED)
		_, _, err = f.network.Listen(serverAddr)
		wantError(t, err, nil)
	})
}

func TestEachLinkHasItsOwnLoopbackAddress(t *testing.T) {
	n, seen := New(1), map[string]bool{}
	defer n.Close()
	for range 1000 {
		socket, err := n.NewLink(Faults{}).ListenUDP()
		wantError(t, err, nil)
		addr, _ := socket.LocalAddr().(*net.UDPAddr)
		if !addr.IP.IsLoopback() || seen[addr.IP.String()] {
			t.Fatalf("got %s", addr)
		}
		seen[addr.IP.String()] = true
	}
}

func TestCloseEndsEveryWaitAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := setUp(t, 1, Faults{Latency: latency})
		client, _ := f.tcpPair(t)
		f.link.Set(Faults{Down: true})
		var waits sync.WaitGroup
		waits.Go(func() { _, _, _ = f.udp.ReadFrom(nil) })
		waits.Go(func() { _, _ = f.listener.Accept() })
		waits.Go(func() { _, _ = client.Read(make([]byte, 1)) })
		waits.Go(func() { _, _ = client.Write(make([]byte, 2*pipeSize)) })
		waits.Go(func() { _, _ = f.link.DialTCP(context.Background(), serverAddr) })
		synctest.Wait()
		start := time.Now()
		f.network.Close()
		waits.Wait()
		if took := time.Since(start); took != 0 {
			t.Errorf("took %v", took)
		}
	})
}
