package link

import (
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

const (
	testQueue   = 4 * maxUnreliableBacklog
	testSilence = 8 * time.Second
)

// pipe is a connection without datagrams or a buffer: a write waits for the peer's read.
type pipe struct{ net.Conn }

func (pipe) HasDatagrams() bool               { return false }
func (pipe) FlushDatagrams()                  {}
func (pipe) SendDatagram([]byte) error        { return io.ErrClosedPipe }
func (pipe) ReceiveDatagram() ([]byte, error) { return nil, io.ErrClosedPipe }
func (pipe) Kind() transport.Kind             { return transport.WebSocket }

// end is a running link, with the bodies that it has received.
type end struct {
	*Link
	ended  chan *session.Error
	mu     sync.Mutex
	bodies []string
}

func (*end) Control(*wirepb.Control) error               { return nil }
func (e *end) Unreliable(k wire.Kind, body []byte) error { return e.Reliable(k, body) }

func (e *end) Reliable(_ wire.Kind, body []byte) error {
	if string(body) == "slow" {
		time.Sleep(time.Minute)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.bodies = append(e.bodies, string(body))
	return nil
}

func start(conn net.Conn) *end {
	config := Config{MaxFrame: 2000, MaxQueued: testQueue, MaxSilence: testSilence, Counters: new(stats.Counters)}
	e := &end{Link: New(pipe{conn}, config), ended: make(chan *session.Error, 1)}
	go func() { e.ended <- e.Run(e) }()
	return e
}

// run gives a test a running link, and the other end of its connection.
func run(t *testing.T, test func(t *testing.T, near *end, far net.Conn)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		defer far.Close()
		test(t, start(near), far)
	})
}

func (e *end) wantEnd(t *testing.T, code session.Code, text string) {
	t.Helper()
	if cause := <-e.ended; cause.Code != code || !strings.Contains(cause.Reason, text) {
		t.Errorf("it ended with %s: %v, want %s with %q", cause.Code, cause, code, text)
	}
}

func packet(body string) []byte { return append([]byte{byte(wire.KindPacket)}, body...) }

func TestThePeerGetsWhatWasQueuedAndThenTheFirstCause(t *testing.T) {
	run(t, func(t *testing.T, near *end, far net.Conn) {
		near.Send(packet("one"))
		near.Send(packet("two"))
		near.Close(&session.Error{Code: session.Kicked, Reason: "first"})
		near.Close(&session.Error{Code: session.Shutdown, Reason: "second"})
		near.Send(packet("too late"))
		time.Sleep(time.Second)

		peer := start(far)
		peer.wantEnd(t, session.Kicked, "first")
		near.wantEnd(t, session.Kicked, "first")
		if !slices.Equal(peer.bodies, []string{"one", "two"}) {
			t.Errorf("the peer got %q", peer.bodies)
		}
	})
}

func TestAnIdleLinkLivesOnItsPings(t *testing.T) {
	run(t, func(t *testing.T, near *end, far net.Conn) {
		peer := start(far)
		time.Sleep(time.Minute)
		if near.Cause() != nil || peer.Cause() != nil {
			t.Errorf("it ended with %v and %v", near.Cause(), peer.Cause())
		}
	})
}

func TestASilentPeerIsGivenUp(t *testing.T) {
	run(t, func(t *testing.T, near *end, _ net.Conn) {
		began := time.Now()
		near.wantEnd(t, session.Lost, "fell silent")
		if waited := time.Since(began); waited != testSilence {
			t.Errorf("that took %v", waited)
		}
	})
}

func TestAPeerIsNotTakenForSilentWhileTheReceiverBlocks(t *testing.T) {
	run(t, func(t *testing.T, near *end, far net.Conn) {
		if _, err := far.Write(wire.AppendFrame(nil, packet("slow"))); err != nil {
			t.Fatal(err)
		}
		if time.Sleep(time.Minute); near.Cause() != nil {
			t.Errorf("it ended with %v", near.Cause())
		}
		near.wantEnd(t, session.Lost, "fell silent")
	})
}

func TestABadFrameEndsTheLinkWithItsCause(t *testing.T) {
	for cause, frame := range map[string][]byte{
		"it is empty":       {0},
		"Malformed control": {2, byte(wire.KindControl), 0xff},
		"Malformed ping":    {1, byte(wire.KindPing)},
	} {
		run(t, func(t *testing.T, near *end, far net.Conn) {
			if _, err := far.Write(frame); err != nil {
				t.Fatal(err)
			}
			if told, _ := io.ReadAll(far); !strings.Contains(string(told), cause) {
				t.Errorf("the peer was told %q", told)
			}
			near.wantEnd(t, session.ProtocolError, cause)
		})
	}
}

func TestAPeerThatDoesNotReadCostsBoundedMemory(t *testing.T) {
	run(t, func(t *testing.T, near *end, _ net.Conn) {
		message := packet(strings.Repeat("a", 1000))
		for range 2 * testQueue / len(message) {
			near.SendUnreliablePacket(message)
		}
		if near.Cause() != nil || near.config.Counters.Drops()["slow_link"] == 0 {
			t.Fatalf("unreliable packets gave the cause %v and the drops %v", near.Cause(), near.config.Counters.Drops())
		}
		for range 2 * testQueue / len(message) {
			near.Send(message)
		}
		near.wantEnd(t, session.Overflow, "too slow")
	})
}

func TestALinkIsBehindUntilItsSnapshotIsTaken(t *testing.T) {
	run(t, func(t *testing.T, near *end, far net.Conn) {
		near.SendSnapshot(wire.AppendFrame(nil, packet("changes")), nil)
		if synctest.Wait(); !near.Behind() {
			t.Error("it is not behind, though nobody reads")
		}
		start(far)
		if synctest.Wait(); near.Behind() {
			t.Error("it is still behind")
		}
	})
}
