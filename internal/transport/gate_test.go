package transport

import (
	"crypto/tls"
	"net/http"
	"net/netip"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go/http3"

	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/session"
)

var (
	home      = netip.MustParseAddr("198.51.100.1")
	elsewhere = netip.MustParseAddr("198.51.100.2")
)

func wantRefusal(t *testing.T, pass *Pass, want *refusal) {
	t.Helper()
	if pass == nil {
		t.Fatalf("it was dropped, want the refusal %v", want)
	}
	if got := pass.Refusal(); (got == nil) != (want == nil) || got != nil && got.Reason != want.reason {
		t.Errorf("got the refusal %v, want %v", got, want)
	}
}

func wantCount(t *testing.T, counters *stats.Counters, reason string, want uint64) {
	t.Helper()
	if got := counters.Drops()[reason]; got != want {
		t.Errorf("counted %d as %s, want %d", got, reason, want)
	}
}

// admitted returns how many of so many connections get in. It calls then with each of those.
func (g *gate) admitted(from netip.Addr, tries int, then func(*Pass)) (n int) {
	for range tries {
		if pass := g.enter(from); pass != nil && pass.Refusal() == nil {
			then(pass)
			n++
		}
	}
	return n
}

func TestDefaultsLetInACrowdBehindOneAddressAndAnyNumberOnLoopback(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGate(session.Limits{}, nil, new(stats.Counters))
		want := func(from netip.Addr, tries, want int) {
			t.Helper()
			if got := g.admitted(from, tries, (*Pass).Settle); got != want {
				t.Errorf("%d from %s got in, want %d", got, from, want)
			}
		}
		want(home, 1001, 1000)
		time.Sleep(time.Second)
		want(home, 101, 100)
		time.Sleep(time.Minute)
		want(home, 1000, 948)
		want(netip.MustParseAddr(loopbackIP), 20_000, 20_000-2048)
		wantCount(t, g.counters, "address_rate", 2)
		wantCount(t, g.counters, "address_full", 52)
		wantCount(t, g.counters, "server_full", 2048)
	})
}

func TestOneAddressCannotHoldEveryHandshake(t *testing.T) {
	g := newGate(session.Limits{MaxHandshakes: 8}, nil, new(stats.Counters))
	page, login := g.enter(home), g.enter(home)
	wantRefusal(t, g.enter(home), handshakesFull)
	wantRefusal(t, g.enter(elsewhere), nil)

	page.Settle()
	wantRefusal(t, g.enter(home), nil)
	page.identify(home) // as when it goes on to open a WebSocket
	wantRefusal(t, page, handshakesFull)
	login.Settle()
	wantRefusal(t, g.enter(home), nil)
}

func TestUnprovenAddressesAreFewAndCostTheirOwnersNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGate(session.Limits{MaxConnectionsPerAddress: 1}, nil, new(stats.Counters))
		for range 1000 {
			if !g.needsProof(home) {
				g.enter(netip.Addr{})
			}
		}
		wantCount(t, g.counters, "unvalidated", 1000-unvalidatedRate)
		wantRefusal(t, g.enter(home), nil)

		time.Sleep(time.Second)
		if !g.needsProof(home) || g.needsProof(elsewhere) {
			t.Error("in calm times, only an address that would be refused needs proof")
		}
	})
}

func TestAddressesThatHaveLeftAreForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGate(session.Limits{}, nil, new(stats.Counters))
		for ip, n := home, 0; n < 1000; ip, n = ip.Next(), n+1 {
			g.admitted(ip, 1, (*Pass).release)
		}
		time.Sleep(time.Minute)
		g.enter(netip.MustParseAddr(loopbackIP))
		if len(g.sources) != 1 || g.total != (load{1, 1}) {
			t.Errorf("%d addresses and the load %v are left", len(g.sources), g.total)
		}
	})
}

func TestEachLimitRefusesOnEachTransportUntilThereIsRoom(t *testing.T) {
	for why, limits := range map[*refusal]session.Limits{
		serverFull:     {MaxConnections: 2},
		handshakesFull: {MaxHandshakes: 2},
		addressFull:    {MaxConnectionsPerAddress: 2},
	} {
		eachKind(t, func(t *testing.T, kind Kind) {
			f := simulate(t, "", ServerConfig{Limits: limits})
			next := func(want *refusal) Conn {
				t.Helper()
				_, server := f.pair(kind)
				wantRefusal(t, PassOf(server), want)
				return server
			}
			first := next(nil)
			next(nil)
			next(why)
			closeAll(first)
			time.Sleep(time.Second)
			next(nil)
			next(why)
		})
	}
}

func TestAPageIsToldWhyUntilTooManyAreRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := simulate(t, "", ServerConfig{Limits: session.Limits{MaxConnections: 1}})
		f.pair(QUIC)
		for range explainRate {
			if got := f.get("http://localhost/", nil); got.status != http.StatusServiceUnavailable || !strings.Contains(got.body, serverFull.reason) {
				t.Fatalf("got %v", got)
			}
		}
		wantDuration(t, 0, 0, func() { awaitEnd(f.dialTCP()) })
		wantCount(t, f.server.config.Counters, "server_full", explainRate+1)
		_, err := f.dial(f.addr, DialConfig{Kind: QUIC})
		wantError(t, err, "overloaded")
	})
}

func TestUnderLoadAClientProvesItsAddressInOneMoreTrip(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := simulate(t, "", ServerConfig{Limits: session.Limits{MaxHandshakes: 2}})
		f.link.Set(netsim.Faults{Latency: 10 * time.Millisecond})
		wantDuration(t, 20*time.Millisecond, 39*time.Millisecond, func() { f.handshake(alpnTactus) })
		wantCount(t, f.server.config.Counters, "unvalidated", 0)
		wantDuration(t, 40*time.Millisecond, 59*time.Millisecond, func() { f.handshake(alpnTactus) })
	})
}

func TestAnHTTP3ConnectionGetsFewRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := simulate(t, "", ServerConfig{})
		conn := new(http3.Transport).NewClientConn(f.handshake(http3.NextProtoH3))
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://localhost/", nil)
		must(t, err)
		for range maxHTTP3Requests {
			response, err := conn.RoundTrip(request)
			must(t, err)
			closeAll(response.Body)
		}
		_, err = conn.RoundTrip(request) //nolint:bodyclose // It fails.
		wantError(t, err, "too many requests")
		wantCount(t, f.server.config.Counters, "request_flood", 1)
	})
}

func TestWebSocketFramesThatCarryNothingAreSlowedToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := simulate(t, "", ServerConfig{Limits: session.Limits{ByteRate: 5000}})
		client, server := f.pair(WebSocket)
		go func() {
			for range 2000 { // 56 kB, with TLS
				_, _ = client.Write(nil)
			}
			_, _ = client.Write([]byte("end"))
		}()
		wantDuration(t, 3*time.Second, 4*time.Second, func() { expect(t, server, "end") })
	})
}

func TestARestartedServerResetsItsOldClientsOnlyWhereThatIsSafe(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux names the machine")
	}
	for want, exclusive := range map[string]bool{"stateless reset": true, "timeout": false} {
		bubble(t, want, func(t *testing.T) {
			trust, _ := production(t)
			config := ServerConfig{TLS: trust, Exclusive: exclusive}
			f := simulate(t, "", config)
			client, _ := f.pair(QUIC)
			time.Sleep(time.Second)
			f.link.Set(netsim.Faults{Down: true})
			f.server.Close()
			f.link.Set(netsim.Faults{})
			var err error
			config.UDP, config.TCP, err = f.sim.Listen(simAddr)
			must(t, err)
			f.serve(config)

			must(t, client.SendDatagram(make([]byte, 100)))
			_, err = client.ReceiveDatagram()
			wantError(t, err, want)
		})
	}
}

func TestNoTwoServersShareAResetKey(t *testing.T) {
	sim := netsim.New(1)
	defer sim.Close()
	one, _, err := sim.Listen("127.0.0.1:1")
	must(t, err)
	two, _, err := sim.Listen("127.0.0.1:2")
	must(t, err)
	cert, _ := production(t)
	other, _ := production(t)
	keys := map[[32]byte]bool{
		*resetKey(&ServerConfig{UDP: one, Exclusive: true}, cert):            true,
		*resetKey(&ServerConfig{UDP: two, Exclusive: true}, cert):            true,
		*resetKey(&ServerConfig{UDP: one, Exclusive: true}, other):           true,
		*resetKey(&ServerConfig{UDP: one, Exclusive: true}, new(tls.Config)): true,
		*resetKey(&ServerConfig{UDP: one, Exclusive: true}, new(tls.Config)): true,
	}
	if len(keys) != 5 {
		t.Errorf("five servers have %d keys", len(keys))
	}
}

func TestOnlyAHandshakeThatCameToNothingCountsAsFailed(t *testing.T) {
	counters := new(stats.Counters)
	g := newGate(session.Limits{}, nil, counters)
	abandoned, accepted, settled := g.enter(home), g.enter(home), g.enter(home)
	accepted.accept()
	settled.Settle()
	for _, pass := range []*Pass{abandoned, abandoned, accepted, settled} {
		pass.release()
	}
	wantCount(t, counters, "handshake_failed", 1)
}
