package transport

import (
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/session"
)

// nth returns the address of one of many clients.
func nth(n int) netip.Addr { return netip.AddrFrom4([4]byte{203, 0, 113, byte(n)}) }

// moveTo makes the fixture's later connections come from an address.
func (f *fixture) moveTo(ip netip.Addr) {
	f.link = f.sim.NewLinkFrom(ip, netsim.Faults{})
	f.network = f.link
}

func TestAFewAddressesThatStallEveryHandshakeKeepNobodyOut(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		f := simulate(t, "", ServerConfig{})
		for n := range 5 {
			f.moveTo(nth(n))
			for range 1024 {
				f.dialTCP()
			}
		}
		synctest.Wait()
		f.moveTo(home)
		_, server := f.pair(kind)
		wantRefusal(t, PassOf(server), nil)
	})
}

func TestTheOldestStalledHandshakeIsClosedForANewcomer(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		f := simulate(t, "", ServerConfig{Limits: session.Limits{MaxHandshakes: 2}})
		next := func(n int, want *refusal) (client, server Conn) {
			t.Helper()
			f.moveTo(nth(n))
			client, server = f.pair(kind)
			wantRefusal(t, PassOf(server), want)
			return client, server
		}
		oldest, _ := next(1, nil)
		younger, itsServer := next(2, nil)
		next(3, handshakesFull) // neither has stalled yet

		time.Sleep(stallTime)
		next(4, nil)
		defer time.AfterFunc(time.Minute, func() { closeAll(oldest) }).Stop()
		wantDuration(t, 0, time.Second, func() { awaitEnd(oldest) })
		send(t, younger, "still here")
		expect(t, itsServer, "still here")
		wantCount(t, f.server.config.Counters, "handshakes_full", 2)
	})
}

func TestNoHandshakeGivesWayThatWaitsForTheServerOrToOneThatIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGate(session.Limits{MaxHandshakes: 2, MaxConnectionsPerAddress: 1}, nil, new(stats.Counters))
		loggingIn, stalled := g.enter(nth(1)), g.enter(nth(2))
		loggingIn.Heard()
		time.Sleep(stallTime)
		wantRefusal(t, g.enter(nth(1)), addressFull)
		wantRefusal(t, stalled, nil)

		newcomer := g.enter(nth(3))
		stalled.identify(nth(2)) // it is too late
		for pass, want := range map[*Pass]*refusal{loggingIn: nil, stalled: handshakesFull, newcomer: nil} {
			wantRefusal(t, pass, want)
			pass.release()
		}
		if g.total != (load{}) || g.awaited.Len() != 0 {
			t.Errorf("the load %v and %d waits are left", g.total, g.awaited.Len())
		}
	})
}
