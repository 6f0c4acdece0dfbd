package socket

import (
	"errors"
	"fmt"
	"net"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// listen returns a socket that gives up reading after a minute.
func listen(t *testing.T, addr string, wrap func(net.PacketConn) net.PacketConn) net.PacketConn {
	conn, err := net.ListenPacket("udp", addr)
	if err != nil {
		t.Skip("this machine lacks the address:", err)
	}
	conn = wrap(conn)
	t.Cleanup(func() { _ = conn.Close() })
	check(t, conn.SetReadDeadline(time.Now().Add(time.Minute)))
	return conn
}

func plain(conn net.PacketConn) net.PacketConn { return conn }

func write(t *testing.T, from net.PacketConn, to net.Addr, payload string) {
	t.Helper()
	_, err := from.WriteTo([]byte(payload), to)
	check(t, err)
}

func expect(t *testing.T, conn net.PacketConn, want string) (from net.Addr) {
	t.Helper()
	buffer := make([]byte, 2000)
	n, from, err := conn.ReadFrom(buffer)
	if err != nil || string(buffer[:n]) != want {
		t.Fatalf("read %q and %v, want %q", buffer[:n], err, want)
	}
	return from
}

func TestEveryPacketIsReadAndAnsweredAtItsSendersAddress(t *testing.T) {
	for _, addr := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(addr, func(t *testing.T) {
			server, client := listen(t, addr, Batched), listen(t, addr, plain)
			go func() {
				for buffer := make([]byte, 100); ; {
					n, from, err := server.ReadFrom(buffer)
					if err != nil {
						return
					}
					_, _ = server.WriteTo(buffer[:n], from) // the client misses it
				}
			}()
			for i := range 200 { // each comes at about the moment when the reader starts to wait
				write(t, client, server.LocalAddr(), fmt.Sprint(i))
				expect(t, client, fmt.Sprint(i))
			}
		})
	}
}

func TestSmallAndLargePacketsLeaveInOrderEvenAtClose(t *testing.T) {
	server, client := listen(t, "127.0.0.1:0", Batched), listen(t, "127.0.0.1:0", plain)
	var sent []string
	for i := range 100 {
		width := 1
		if i%40 == 30 {
			width = 1400
		}
		sent = append(sent, fmt.Sprintf("%*d", width, i))
		write(t, server, client.LocalAddr(), sent[i])
	}
	check(t, server.Close())
	for _, want := range sent {
		expect(t, client, want)
	}
	if _, err := server.WriteTo([]byte("late"), client.LocalAddr()); !errors.Is(err, net.ErrClosed) {
		t.Errorf("a write after Close got %v", err)
	}
}

func TestADeadlineAndCloseEndARead(t *testing.T) {
	server := listen(t, "127.0.0.1:0", Batched)
	ended := make(chan error)
	read := func() {
		_, _, err := server.ReadFrom(make([]byte, 1))
		ended <- err
	}
	go read()
	check(t, server.SetReadDeadline(time.Now()))
	if err, ok := (<-ended).(net.Error); !ok || !err.Timeout() { //nolint:errorlint // as quic-go asks
		t.Errorf("at the deadline: %v", err)
	}
	check(t, server.SetReadDeadline(time.Time{}))
	go read()
	check(t, server.Close())
	if err := <-ended; !errors.Is(err, net.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}
