package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tactus-go/tactus/internal/socket"
)

const (
	// tlsHandshakeRecord is the first byte of every TLS connection, and of no HTTP request.
	tlsHandshakeRecord = 0x16
	// paceStep is how many bytes a paced socket reads between two looks at the clock.
	paceStep = 1 << 10
)

// dualListener yields TLS and plain connections from one port.
type dualListener struct {
	net.Listener

	server   *Server
	tls      *tls.Config
	accepted chan accepted
	closed   context.Context
	close    context.CancelFunc
}

type accepted struct {
	conn net.Conn
	err  error
}

func listenDual(s *Server, tlsConfig *tls.Config) *dualListener {
	l := &dualListener{Listener: s.config.TCP, server: s, tls: tlsConfig, accepted: make(chan accepted)}
	l.closed, l.close = context.WithCancel(context.Background())
	s.goroutines.Go(l.acceptAll)
	return l
}

func (l *dualListener) acceptAll() {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			// The HTTP server decides: it pauses after a passing error, and closes l after any other.
			if !l.deliver(accepted{err: err}) {
				return
			}
			continue
		}
		pass := l.server.gate.enter(ipOf(conn.RemoteAddr()))
		if pass == nil {
			_ = conn.Close()
			continue
		}
		socket := &tcpSocket{Conn: conn, open: &l.server.open, pass: pass}
		if l.server.open.add(socket) {
			pass.closeIfDisplaced(socket)
			l.server.goroutines.Go(func() { l.classify(socket) })
		}
	}
}

func (l *dualListener) classify(socket *tcpSocket) {
	first, err := socket.peek(l.server.config.HandshakeTimeout)
	var conn net.Conn = socket
	if first == tlsHandshakeRecord {
		conn = tls.Server(socket, l.tls)
	}
	if err != nil || !l.deliver(accepted{conn: conn}) {
		_ = socket.Close()
	}
}

func (l *dualListener) deliver(a accepted) bool {
	select {
	case l.accepted <- a:
		return true
	case <-l.closed.Done():
		return false
	}
}

func (l *dualListener) Accept() (net.Conn, error) {
	select {
	case a := <-l.accepted:
		return a.conn, a.err
	case <-l.closed.Done():
		return nil, net.ErrClosed
	}
}

func (l *dualListener) Close() error {
	l.close()
	return l.Listener.Close()
}

// tcpSocket is an accepted connection, beneath TLS.
type tcpSocket struct {
	net.Conn

	open   *openSet
	pass   *Pass
	peeked []byte
	pace   *rate.Limiter // of the bytes read, if set
	unpaid int           // bytes read since it was last asked

	mu sync.Mutex // keeps Close from meeting a change of Conn
}

// dedicate is for a socket that HTTP has let go of, and that nobody reads or writes yet.
func (s *tcpSocket) dedicate(poller *socket.Poller) {
	s.mu.Lock()
	defer s.mu.Unlock()
	limitSendBacklog(s.Conn)
	s.Conn = poller.Adopt(s.Conn)
}

// peek waits for the first byte, which Read then returns again.
func (s *tcpSocket) peek(timeout time.Duration) (byte, error) {
	s.peeked = make([]byte, 1)
	_ = s.SetReadDeadline(time.Now().Add(timeout))
	_, err := io.ReadFull(s.Conn, s.peeked)
	return s.peeked[0], errors.Join(err, s.SetReadDeadline(time.Time{}))
}

func (s *tcpSocket) Read(p []byte) (int, error) {
	if len(s.peeked) > 0 {
		n := copy(p, s.peeked)
		s.peeked = s.peeked[n:]
		return n, nil
	}
	if s.pace == nil {
		return s.Conn.Read(p)
	}
	n, err := s.Conn.Read(p[:min(len(p), s.pace.Burst()/2)])
	if s.unpaid += n; s.unpaid >= min(paceStep, s.pace.Burst()/2) {
		now := time.Now()
		time.Sleep(s.pace.ReserveN(now, s.unpaid).DelayFrom(now))
		s.unpaid = 0
	}
	return n, err
}

func (s *tcpSocket) Close() error {
	s.open.remove(s)
	s.pass.release()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.Conn.Close()
}
