package socket

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"sync"
	"testing"
)

// connect returns both ends of a connection, which the poller has adopted.
func connect(t *testing.T, p *Poller) (net.Conn, net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer func() { _ = listener.Close() }()
	dialed, err := net.Dial("tcp", listener.Addr().String())
	check(t, err)
	accepted, err := listener.Accept()
	check(t, err)
	check(t, dialed.(*net.TCPConn).SetWriteBuffer(32<<10)) // so that a large write takes many turns
	a, b := p.Adopt(dialed), p.Adopt(accepted)
	t.Cleanup(func() { _, _ = a.Close(), b.Close() })
	return a, b
}

func TestAnAdoptedConnectionKeepsItsBytesAndItsEnd(t *testing.T) {
	var p Poller
	for _, size := range []int{0, 1, 511, 512, 1 << 20} { // a short read may take the last event with it
		sender, receiver := connect(t, &p)
		sent, written := make([]byte, size), make(chan error)
		_, _ = rand.Read(sent)
		go func() {
			_, err := sender.Write(sent)
			written <- errors.Join(err, sender.Close())
		}()
		got, err := io.ReadAll(receiver)
		if err = errors.Join(err, <-written, receiver.Close()); err != nil || !bytes.Equal(got, sent) {
			t.Errorf("%d of %d bytes came: %v", len(got), len(sent), err)
		}
	}
}

func TestNoAdoptedConnectionMissesAnEvent(t *testing.T) {
	var p Poller
	var all sync.WaitGroup
	for range 150 { // more than one poll returns
		a, b := connect(t, &p)
		all.Go(func() { _, _ = io.Copy(b, b) })
		all.Go(func() {
			defer a.Close()
			for i, got := byte(0), make([]byte, 2); i < 20; i++ {
				_, writeErr := a.Write([]byte{i})
				if n, err := a.Read(got); errors.Join(writeErr, err) != nil || n != 1 || got[0] != i {
					t.Errorf("echo %d: % x, %v, %v", i, got[:n], writeErr, err)
					return
				}
			}
		})
	}
	all.Wait()
}

func TestCloseEndsAReadAndAWriteOfAnAdoptedConnection(t *testing.T) {
	a, b := connect(t, new(Poller))
	ended := make(chan error)
	go func() {
		_, err := a.Read(make([]byte, 1))
		ended <- err
	}()
	go func() {
		_, err := a.Write(make([]byte, 16<<20))
		ended <- err
	}()
	_, err := b.Read(make([]byte, 1))
	check(t, errors.Join(err, a.Close()))
	for range 2 {
		if err := <-ended; !errors.Is(err, net.ErrClosed) {
			t.Errorf("after Close: %v", err)
		}
	}
}
