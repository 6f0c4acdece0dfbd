package netsim

import (
	"bytes"
	"io"
	"net"
	"net/netip"
	"os"
	"sync"
	"syscall"
	"time"
)

const (
	segmentSize = 1400
	pipeSize    = 64 << 10 // bytes written and not yet read, beyond which Write blocks
)

// A segment without data ends its pipe.
type segment struct {
	data    []byte
	arrival time.Time // zero while an outage holds it
}

// pipe is one direction of a TCP connection. Its segments are read in order, whenever they arrive.
type pipe struct {
	path     *path
	segments []segment
	size     int
}

func (p *pipe) push(data []byte) {
	s := segment{data: data}
	if !p.path.faults.Down {
		s.arrival = p.path.segmentArrival(len(data))
	}
	p.segments = append(p.segments, s)
	p.size += len(data)
}

func (p *pipe) setStalled(stalled bool, latency time.Duration) {
	for i := range p.segments {
		switch s := &p.segments[i]; {
		case stalled && !reached(s.arrival):
			s.arrival = time.Time{}
		case !stalled && s.arrival.IsZero():
			s.arrival = time.Now().Add(latency)
		}
	}
}

// endArrival returns when the reader's host learns that the writer has closed, or zero.
func (p *pipe) endArrival() time.Time {
	if last := len(p.segments) - 1; last >= 0 && p.segments[last].data == nil {
		return p.segments[last].arrival
	}
	return time.Time{}
}

type tcpConn struct {
	deadlines

	link          *Link
	local, remote netip.AddrPort
	in, out       *pipe
	closed        bool
}

func (l *Link) newTCPPair(from, to netip.AddrPort) (client, server *tcpConn) {
	shared := deadlines{changed: sync.NewCond(&l.network.mu)}
	up, down := &pipe{path: &l.tcpUp}, &pipe{path: &l.tcpDown}
	client = &tcpConn{deadlines: shared, link: l, local: from, remote: to, in: down, out: up}
	server = &tcpConn{deadlines: shared, link: l, local: to, remote: from, in: up, out: down}
	l.network.conns[client] = struct{}{}
	l.network.conns[server] = struct{}{}
	return client, server
}

func (c *tcpConn) Read(p []byte) (int, error) {
	c.changed.L.Lock()
	defer c.changed.L.Unlock()
	for {
		next := &segment{}
		if len(c.in.segments) > 0 {
			next = &c.in.segments[0]
		}
		switch {
		case c.closed:
			return 0, net.ErrClosed
		case reached(c.read):
			return 0, os.ErrDeadlineExceeded
		case !reached(next.arrival):
			waitUntil(c.changed, sooner(next.arrival, c.read))
		case next.data == nil:
			return 0, io.EOF
		default:
			n := copy(p, next.data)
			c.in.size -= n
			if next.data = next.data[n:]; len(next.data) == 0 {
				*next = segment{} // frees its bytes
				c.in.segments = c.in.segments[1:]
			}
			c.changed.Broadcast()
			return n, nil
		}
	}
}

func (c *tcpConn) Write(p []byte) (int, error) {
	c.changed.L.Lock()
	defer c.changed.L.Unlock()
	for written := 0; ; {
		switch {
		case c.closed:
			return written, net.ErrClosed
		case written == len(p):
			return written, nil
		case reached(c.write):
			return written, os.ErrDeadlineExceeded
		case reached(c.in.endArrival()):
			return written, syscall.EPIPE
		case c.out.size == pipeSize:
			waitUntil(c.changed, sooner(c.in.endArrival(), c.write))
		default:
			n := min(len(p)-written, segmentSize, pipeSize-c.out.size)
			c.out.push(bytes.Clone(p[written : written+n]))
			written += n
			c.changed.Broadcast()
		}
	}
}

func (c *tcpConn) Close() error {
	c.changed.L.Lock()
	defer c.changed.L.Unlock()
	return c.closeLocked()
}

func (c *tcpConn) closeLocked() error {
	if c.closed {
		return net.ErrClosed
	}
	c.closed = true
	c.out.push(nil)
	delete(c.link.network.conns, c)
	c.changed.Broadcast()
	return nil
}

func (c *tcpConn) LocalAddr() net.Addr  { return net.TCPAddrFromAddrPort(c.local) }
func (c *tcpConn) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(c.remote) }
