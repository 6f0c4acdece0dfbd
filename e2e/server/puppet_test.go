package server_test

import (
	"bufio"
	"bytes"
	"context"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// puppet is a client that reads, writes and acknowledges only when the test says so.
type puppet struct {
	s                 *stage
	conn              transport.Conn
	frames, datagrams chan []byte

	heard []byte // every message so far
	notes []*testpb.Note
	copy  *replica.Copy
	cause error // why the server closed the session

	welcome *wirepb.Welcome
}

// dial returns a puppet that has sent nothing.
func (s *stage) dial() *puppet {
	s.t.Helper()
	p := &puppet{s: s, frames: make(chan []byte), datagrams: make(chan []byte)}
	must(s.t, s.Await(func(ctx context.Context) (err error) {
		p.conn, err = transport.Dial(ctx, tactustest.Addr, transport.DialConfig{Kind: transport.Kind(s.transport), Network: s.Network(tactustest.Link{})})
		return err
	}))
	stream := bufio.NewReader(p.conn)
	go pump(s.t.Context(), p.frames, func() ([]byte, error) { return wire.ReadFrame(stream, wire.MaxServerFrame) })
	go pump(s.t.Context(), p.datagrams, p.conn.ReceiveDatagram)
	s.t.Cleanup(func() { _ = p.conn.Close() })
	return p
}

func pump(ctx context.Context, to chan<- []byte, next func() ([]byte, error)) {
	for message, err := next(); err == nil; message, err = next() {
		select {
		case to <- message:
		case <-ctx.Done():
		}
	}
}

// seat returns a puppet that is in the arena, and up to date.
func (s *stage) seat(name string) *puppet {
	p := s.dial()
	p.send(hello(wire.Version, name), joinArena())
	p.run(5 * period)
	return p
}

func hello(version uint32, name string) []byte {
	return wire.Control(&wirepb.Control{Message: &wirepb.Control_Hello{Hello: &wirepb.Hello{Version: version, Name: name}}})
}

func joinArena() []byte {
	return wire.Control(&wirepb.Control{Message: &wirepb.Control_Join{Join: &wirepb.Join{Kind: "arena"}}})
}

func packet(m proto.Message) []byte {
	message, err := wire.AppendPacket(nil, m, 0)
	if err != nil {
		panic(err)
	}
	return message
}

func frames(messages ...[]byte) (stream []byte) {
	for _, message := range messages {
		stream = wire.AppendFrame(stream, message)
	}
	return stream
}

func (p *puppet) send(messages ...[]byte) { _, _ = p.conn.Write(frames(messages...)) }

func (p *puppet) sendUnreliable(message []byte) {
	if p.conn.HasDatagrams() {
		_ = p.conn.SendDatagram(message)
	} else {
		p.send(message)
	}
}

// run behaves as a healthy client for a while.
func (p *puppet) run(d time.Duration) {
	for range d / period {
		p.s.Advance(period)
		p.read(p.frames)
		p.read(p.datagrams)
		p.ack()
	}
}

func (p *puppet) ack() {
	if p.copy != nil && p.cause == nil {
		p.sendUnreliable(wire.AppendReport(nil, p.copy.View.GetNumber(), p.copy.Ack, nil))
	}
}

// read takes what has arrived in p.frames or p.datagrams.
func (p *puppet) read(from <-chan []byte) {
	for {
		synctest.Wait()
		select {
		case message := <-from:
			p.heard = append(p.heard, message...)
			must(p.s.t, p.take(wire.Kind(message[0]), message[1:]))
		default:
			return
		}
	}
}

func (p *puppet) take(kind wire.Kind, body []byte) error {
	switch {
	case kind == wire.KindControl:
		control, err := wire.ParseControl(body)
		switch {
		case control.GetView() != nil:
			p.copy, err = replica.NewCopy(control.GetView())
		case control.GetWelcome() != nil:
			p.welcome = control.GetWelcome()
		case control.GetClose() != nil:
			p.cause = wire.Error(control.GetClose())
		}
		return err
	case kind == wire.KindPacket:
		received, err := wire.ParsePacket(body)
		if err != nil {
			return err
		}
		p.notes = append(p.notes, new(testpb.Note))
		return proto.Unmarshal(received.Payload, p.notes[len(p.notes)-1])
	case kind == wire.KindChanges:
		return p.copy.ApplyChanges(body)
	case kind == wire.KindSnapshot && p.copy != nil:
		return p.copy.ApplySnapshot(body)
	default:
		return nil
	}
}

func (p *puppet) hasHeard(text string) bool { return bytes.Contains(p.heard, []byte(text)) }

// body returns the puppet's copy of a body, or nil.
func (p *puppet) body(id world.ID) *testpb.Body {
	e := p.copy.Tables[0].Find(id)
	if e == nil {
		return nil
	}
	body := new(testpb.Body)
	must(p.s.t, e.Read(body))
	return body
}
