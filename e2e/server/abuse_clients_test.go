package server_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
)

// abuse is a way to misbehave, and the words in which its client must learn that it was stopped.
type abuse struct {
	name string
	run  func(*abuser) error
	want string
}

var abuses = []abuse{
	{"floods datagrams", (*abuser).floodDatagrams, "over_limit: Sending too fast"},
	{"floods reliable packets", (*abuser).floodReliably, "slowed"},
	{"never reads", (*abuser).neverRead, "cut off"},
	{"trickles its handshake", (*abuser).trickle, "timeout: No handshake within"},
	{"opens streams without end", (*abuser).openStreams, "no stream after 4"},
	{"announces a 1 GiB frame", (*abuser).announce, "over_limit: Frame too large"},
	{"acknowledges what was never sent", (*abuser).overAcknowledge, "protocol_error: Malformed report: it acknowledges"},
	{"reconnects in a loop", (*abuser).reconnect, "busy: Too many new connections"},
}

// abuser is a misbehaving client of a test's own server. Each abuse ends with the context at the latest.
type abuser struct {
	ctx     context.Context //nolint:containedctx // It is the abuser's life.
	addr    string
	kind    transport.Kind
	network client.Network
}

// dial returns a connection that has sent the messages, and is closed with the context.
func (a *abuser) dial(messages ...[]byte) (transport.Conn, error) {
	conn, err := transport.Dial(a.ctx, a.addr, transport.DialConfig{Kind: a.kind, Network: a.network})
	if err != nil {
		return nil, err
	}
	context.AfterFunc(a.ctx, func() { _ = conn.Close() })
	_, err = conn.Write(frames(messages...))
	return conn, err
}

// until repeats a step at an interval while it reads, and returns why the server closed the connection.
func (a *abuser) until(interval time.Duration, step func(transport.Conn) error, first ...[]byte) error {
	conn, err := a.dial(first...)
	if err != nil {
		return err
	}
	stepped := make(chan struct{})
	go func() {
		defer close(stepped)
		for step(conn) == nil && a.ctx.Err() == nil {
			time.Sleep(interval)
		}
	}()
	err = verdict(conn, false)
	_ = conn.Close()
	<-stepped
	return err
}

// verdict reads until the server gives a reason to close, or if that will do, a welcome.
func verdict(conn transport.Conn, welcomeWillDo bool) error {
	for stream := bufio.NewReader(conn); ; {
		message, err := wire.ReadFrame(stream, wire.MaxServerFrame)
		if err != nil {
			return err
		}
		if wire.Kind(message[0]) != wire.KindControl {
			continue
		}
		switch control, _ := wire.ParseControl(message[1:]); {
		case control.GetClose() != nil:
			return fmt.Errorf("%s: %s", control.GetClose().GetCode(), control.GetClose().GetReason())
		case control.GetWelcome() != nil && welcomeWillDo:
			return nil
		}
	}
}

func joining() [][]byte { return [][]byte{hello(wire.Version, "Eve"), joinArena()} }

func write(conn transport.Conn, stream []byte) error {
	_, err := conn.Write(stream)
	return err
}

func writeUnreliable(conn transport.Conn, message []byte) error {
	if conn.HasDatagrams() {
		return conn.SendDatagram(message)
	}
	return write(conn, frames(message))
}

// floodDatagrams sends at 25 times the limit.
func (a *abuser) floodDatagrams() error {
	sequence, start := uint64(0), time.Now()
	return a.until(10*time.Millisecond, func(conn transport.Conn) (err error) {
		for due := uint64(25 * float64(siegeLimits.PacketRate) * time.Since(start).Seconds()); sequence < due; {
			sequence++
			err = writeUnreliable(conn, wire.AppendUnreliablePacket(nil, sequence, packet(&testpb.Score{})))
		}
		return err
	}, joining()...)
}

// floodReliably writes as fast as the transport lets it.
func (a *abuser) floodReliably() error {
	var stream []byte
	for range 100 {
		stream = wire.AppendFrame(stream, packet(&testpb.Command{Name: kilobyte[:100]}))
	}
	written := 0
	err := a.until(0, func(conn transport.Conn) error {
		if written += len(stream); written > 32<<20 {
			_ = conn.Close() // no buffer is that large
		}
		return write(conn, stream)
	}, joining()...)
	if a.ctx.Err() != nil {
		return errors.New("slowed")
	}
	return err
}

// neverRead asks for 30 KB of notes at a time.
func (a *abuser) neverRead() error {
	conn, err := a.dial(joining()...)
	for ; err == nil; time.Sleep(10 * time.Millisecond) {
		if write(conn, frames(packet(&testpb.Note{}))) != nil && a.ctx.Err() == nil {
			return errors.New("cut off")
		}
		err = a.ctx.Err()
	}
	return err
}

func (a *abuser) trickle() error {
	stream := frames(hello(wire.Version, kilobyte[:60]))
	return a.until(200*time.Millisecond, func(conn transport.Conn) error {
		next := stream[:1]
		stream = stream[1:]
		return write(conn, next)
	})
}

func (a *abuser) announce() error {
	stream := binary.AppendUvarint(nil, 1<<30)
	return a.until(time.Millisecond, func(conn transport.Conn) error {
		defer func() { stream = []byte(kilobyte) }()
		return write(conn, stream)
	}, joining()...)
}

func (a *abuser) overAcknowledge() error {
	return a.until(period, func(conn transport.Conn) error {
		return writeUnreliable(conn, wire.AppendReport(nil, 1, wire.Ack{Newest: 1 << 40}, nil))
	}, joining()...)
}

// reconnect logs in as a new guest and drops the connection, until the end. It returns the first refusal.
func (a *abuser) reconnect() (refusal error) {
	for ; a.ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		conn, err := a.dial(hello(wire.Version, "Eve"))
		if conn != nil {
			err = verdict(conn, true)
			_ = conn.Close()
		}
		if refusal == nil {
			refusal = err
		}
	}
	return refusal
}

// openStreams uses QUIC whatever the abuser's transport. It finishes each stream, to make room for another.
func (a *abuser) openStreams() error {
	socket, err := a.network.ListenUDP()
	if err != nil {
		return err
	}
	defer socket.Close()
	conn, err := quic.Dial(a.ctx, socket, net.UDPAddrFromAddrPort(netip.MustParseAddrPort(a.addr)),
		&tls.Config{InsecureSkipVerify: true, NextProtos: []string{"tactus"}}, nil)
	if err != nil {
		return err
	}
	defer func() { _ = conn.CloseWithError(0, "") }()
	for opened := 0; ; opened++ {
		stream, err := conn.OpenStreamSync(a.ctx)
		if err != nil {
			return fmt.Errorf("no stream after %d: %w", opened, err)
		}
		if _, _ = stream.Write(frames(joining()...)); opened > 0 {
			_ = stream.Close()
		}
		time.Sleep(time.Millisecond)
	}
}
