package link

import (
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/internal/lane"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

const tick = time.Second / 60

// slowStream takes a while over each write, so that the lane overtakes it, and counts the writes.
type slowStream struct {
	net.Conn
	writes *atomic.Int64
}

func (s slowStream) Write(b []byte) (int, error) {
	s.writes.Add(1)
	time.Sleep(2 * tick)
	return s.Conn.Write(b)
}

// reliableOnly is a receiver that leaves out what is unreliable, and counts it.
type reliableOnly struct {
	*end
	unreliable *atomic.Int64
}

func (r reliableOnly) Unreliable(wire.Kind, []byte) error { r.unreliable.Add(1); return nil }

// laned is two links with a lane between them.
type laned struct {
	server, client     *end
	path               *netsim.Link // the lane's
	writes             atomic.Int64 // to the server's stream
	snapshots, reports atomic.Int64
	sent               []string
}

func withLane(t *testing.T, seed uint64, test func(*testing.T, *laned)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		network, counters := netsim.New(seed), new(stats.Counters)
		near, far := net.Pipe()
		p := &laned{path: network.NewLink(netsim.Faults{Latency: tick})}
		p.server, p.client = start(slowStream{near, &p.writes}), start(far)
		serverSocket, _, err := network.Listen("127.0.0.1:4433")
		must(t, err)
		clientSocket, err := p.path.ListenUDP()
		must(t, err)

		port, rest := lane.NewPort(serverSocket, counters)
		offer := port.Open([]string{lane.FeatureGCM}, p.server.LaneOwner(reliableOnly{p.server, &p.reports}))
		ln, err := lane.Accept(&wirepb.Welcome{Features: []string{offer.Feature}, Lane: offer.Terms}, p.client.LaneOwner(reliableOnly{p.client, &p.snapshots}))
		must(t, err)
		p.server.UseLane(offer.Lane)
		p.client.UseLane(ln.Lane)
		go func() { _, _, _ = rest.ReadFrom(make([]byte, 1500)) }()
		go ln.Run(clientSocket, serverSocket.LocalAddr().(*net.UDPAddr))
		defer func() {
			p.client.Abort(ErrClosed)
			time.Sleep(time.Second)
			port.Close()
			_ = rest.Close()
		}()
		time.Sleep(1500 * time.Millisecond)
		test(t, p)
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func frame(kind wire.Kind, body string) []byte {
	return wire.AppendFrame(nil, append([]byte{byte(kind)}, body...))
}

// next returns the body of the next reliable message, of at least a size.
func (p *laned) next(size int) string {
	p.sent = append(p.sent, fmt.Sprintf("#%0*d", size, len(p.sent)))
	return p.sent[len(p.sent)-1]
}

func (p *laned) tick(size int) {
	p.server.SendSnapshot(frame(wire.KindChanges, p.next(size)), frame(wire.KindSnapshot, "snapshot"))
	p.client.SendReport(frame(wire.KindReport, "report"))
	time.Sleep(tick)
}

func (p *laned) wantAll(t *testing.T) {
	t.Helper()
	p.client.mu.Lock()
	defer p.client.mu.Unlock()
	got := slices.DeleteFunc(slices.Clone(p.client.bodies), func(body string) bool { return body == "snapshot" })
	if !slices.Equal(got, p.sent) {
		t.Errorf("the client got %d reliable messages of %d, or not in order: %.8q", len(got), len(p.sent), got)
	}
}

func TestChangesOnAWorkingLaneLeaveTheStreamAlone(t *testing.T) {
	withLane(t, 1, func(t *testing.T, p *laned) {
		before := p.writes.Load()
		for range 25 { // between two pings
			p.tick(20)
		}
		time.Sleep(2 * tick)
		p.wantAll(t)
		if writes := p.writes.Load() - before; writes != 0 || p.snapshots.Load() != 25 || p.reports.Load() != 25 {
			t.Errorf("that took %d writes, and %d snapshots and %d reports came", writes, p.snapshots.Load(), p.reports.Load())
		}
	})
}

func TestTheStreamSoonBringsChangesThatTheLaneHasLost(t *testing.T) {
	withLane(t, 1, func(t *testing.T, p *laned) {
		p.path.Set(netsim.Faults{Loss: 1})
		p.tick(20)
		time.Sleep(p.server.patience() + 2*tick)
		p.wantAll(t)
	})
}

func TestARoundTripThatOnceWasLongKeepsNoChangesWaiting(t *testing.T) {
	withLane(t, 1, func(t *testing.T, p *laned) {
		time.Sleep(time.Minute)
		must(t, p.server.echo(wire.KindPong, []byte{0})) // as after a stall
		p.path.Set(netsim.Faults{Loss: 1})
		p.tick(20)
		time.Sleep(1500 * time.Millisecond)
		p.wantAll(t)
	})
}

func TestChangesReturnToALaneThatIsFasterThanTheStream(t *testing.T) {
	for name, upset := range map[string]func(*laned){
		"after a packet": func(p *laned) { p.server.Send(packet(p.next(1))) },
		"after a loss": func(p *laned) {
			p.path.Set(netsim.Faults{Loss: 1})
			p.tick(20)
			p.path.Set(netsim.Faults{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			withLane(t, 1, func(t *testing.T, p *laned) {
				p.path.Set(netsim.Faults{})
				upset(p)
				for range 40 {
					p.tick(20)
				}
				for i := 0; i < 20 && !t.Failed(); i++ {
					p.tick(20)
					p.wantAll(t)
				}
			})
		})
	}
}

func TestFewChangesWaitForTheirTurn(t *testing.T) {
	near, _ := net.Pipe()
	e := &end{Link: New(pipe{near}, Config{Counters: new(stats.Counters)})}
	for number := byte(127); number > 0; number-- {
		e.LaneOwner(e).Receive([]byte{byte(wire.KindExpress), number, 0, 2, byte(wire.KindChanges), number})
	}
	if len(e.bodies) != 64 || !slices.IsSorted(e.bodies) {
		t.Errorf("it took %q", e.bodies)
	}
}

func TestChangesAndPacketsComeOnceAndInOrderWhateverTheLaneDoes(t *testing.T) {
	for seed := range uint64(20) {
		withLane(t, seed, func(t *testing.T, p *laned) {
			random := rand.New(rand.NewPCG(seed, 0))
			for i := range 600 {
				if i%60 == 0 {
					loss := []float64{0, 0.05, 0.4, 1}[random.IntN(4)]
					p.path.Set(netsim.Faults{Latency: tick, Jitter: time.Duration(random.IntN(4)) * tick, Loss: loss, Reorder: loss / 2, Duplicate: 0.1})
				}
				if random.IntN(30) == 0 {
					p.server.Send(packet(p.next(1)))
				}
				p.tick([]int{maxExpress - 4, maxExpress, 20}[min(2, random.IntN(40))])
			}
			p.server.Close(&session.Error{Code: session.Kicked, Reason: "the end"})
			p.client.wantEnd(t, session.Kicked, "the end")
			p.wantAll(t)
		})
	}
}

func TestABadExpressOrTakenMessageEndsTheLink(t *testing.T) {
	express, taken := byte(wire.KindExpress), byte(wire.KindTaken)
	for _, c := range []struct {
		untrusted bool
		message   []byte
		want      string
	}{
		{false, []byte{express, 1, 0, 9, byte(wire.KindChanges)}, "holds no changes"},
		{false, []byte{express, 1, 0, 1, byte(wire.KindPacket)}, "holds no changes"},
		{false, []byte{express, 1, 0, 1, byte(wire.KindChanges), express}, "kind 9 is not expected"},
		{true, []byte{express, 1, 0, 1, byte(wire.KindChanges)}, "kind 9 is not expected"},
		{true, []byte{taken, 1, byte(wire.KindReport)}, "never sent"},
		{true, []byte{taken, 0}, "it is empty"},
	} {
		synctest.Test(t, func(t *testing.T) {
			near, _ := net.Pipe()
			e := &end{Link: New(pipe{near}, Config{Untrusted: c.untrusted, Counters: new(stats.Counters)}), ended: make(chan *session.Error, 1)}
			e.LaneOwner(e).Receive(c.message)
			e.ended <- e.Cause()
			e.wantEnd(t, session.ProtocolError, c.want)
		})
	}
}
