package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/netsim"
)

// publicAddr exists only on the simulated network.
const publicAddr = "192.0.2.1:4433"

func TestDialChoosesATransport(t *testing.T) {
	for name, c := range map[string]struct {
		faults      netsim.Faults
		want        Kind
		least, most time.Duration
	}{
		"good link":   {netsim.Faults{Latency: 20 * time.Millisecond}, QUIC, 0, 200 * time.Millisecond},
		"UDP blocked": {netsim.Faults{Latency: 20 * time.Millisecond, BlockUDP: true}, WebSocket, fallbackDelay, 2 * time.Second},
		"slow link":   {netsim.Faults{Latency: 900 * time.Millisecond}, QUIC, fallbackDelay, 4 * time.Second},
	} {
		bubble(t, name, func(t *testing.T) {
			f := simulate(t, "", ServerConfig{})
			f.link.Set(c.faults)
			wantDuration(t, c.least, c.most, func() {
				if client, _ := f.pair(""); client.Kind() != c.want {
					t.Errorf("chose %s", client.Kind())
				}
			})
			time.Sleep(time.Minute)
			if len(f.accepted) > 0 {
				t.Error("the other transport connected too")
			}
		})
	}
}

func TestDialFailuresSayWhatToCheck(t *testing.T) {
	for name, c := range map[string]struct {
		addr   string
		config DialConfig
		faults netsim.Faults
		want   []string
	}{
		"QUIC alone":     {simAddr, DialConfig{Kind: QUIC}, netsim.Faults{BlockUDP: true}, []string{simAddr, "firewall", "UDP"}},
		"no server":      {"localhost:1", DialConfig{}, netsim.Faults{}, []string{"localhost:1", "running", "UDP", "TCP"}},
		"outage":         {simAddr, DialConfig{Kind: WebSocket}, netsim.Faults{Down: true}, []string{"TCP port"}},
		"port 0":         {":0", DialConfig{}, netsim.Faults{}, []string{"port 0"}},
		"unknown kind":   {simAddr, DialConfig{Kind: "tcp"}, netsim.Faults{}, []string{`"tcp"`, "websocket"}},
		"malformed hash": {simAddr, DialConfig{CertificateHash: "abcd"}, netsim.Faults{}, []string{"CertificateHash", "64 hex"}},
	} {
		bubble(t, name, func(t *testing.T) {
			f := simulate(t, "", ServerConfig{})
			f.link.Set(c.faults)
			_, err := f.dial(c.addr, c.config)
			wantError(t, err, c.want...)
		})
	}
}

func TestDialEndsWithItsContextAtEveryStep(t *testing.T) {
	for _, kind := range append(allKinds(), "") {
		bubble(t, string(kind), func(t *testing.T) {
			f := simulate(t, "", ServerConfig{})
			f.link.Set(netsim.Faults{Latency: 50 * time.Millisecond})
			for limit := 25 * time.Millisecond; ; limit += 50 * time.Millisecond {
				ctx, cancel := context.WithTimeout(t.Context(), limit)
				var c Conn
				var err error
				wantDuration(t, 0, limit, func() { c, err = Dial(ctx, f.addr, DialConfig{Kind: kind, Network: f.link}) })
				cancel()
				if err == nil {
					closeAll(c)
					return
				}
				if !errors.Is(err, context.DeadlineExceeded) {
					t.Fatal(err)
				}
			}
		})
	}
}

func TestBeyondLoopbackTheCertificateIsChecked(t *testing.T) {
	for _, kind := range append(allKinds(), "") {
		bubble(t, string(kind), func(t *testing.T) {
			f := simulate(t, publicAddr, ServerConfig{})
			_, err := f.dial("http://"+publicAddr, DialConfig{Kind: kind})
			wantError(t, err, "x509", "set CertificateHash")
			_, err = f.dial(publicAddr, DialConfig{Kind: kind, CertificateHash: strings.Repeat("0", 64)})
			wantError(t, err, "does not match CertificateHash", "each start")

			hash := strings.ToUpper(f.server.CertificateHash())
			closeAll(f.connect(publicAddr, DialConfig{Kind: kind, CertificateHash: " " + hash[:2] + ":" + hash[2:] + "\n"}))
		})
	}
}

func TestOnLoopbackGivenTrustStillApplies(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		f := simulate(t, "", ServerConfig{})
		_, err := f.dial(simAddr, DialConfig{Kind: kind, TLS: &tls.Config{}})
		wantError(t, err, "x509")
		_, err = f.dial(simAddr, DialConfig{Kind: kind, CertificateHash: strings.Repeat("0", 64)})
		wantError(t, err, "does not match")
	})
}

func TestDialTakesAddressesAsTyped(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		f := simulate(t, "", ServerConfig{})
		for _, addr := range []string{"localhost:4433", ":4433", "4433", "[::]:4433", " WSS://LOCALHOST:4433/tactus/connect\r\n", f.server.URL()} {
			closeAll(f.connect(addr, DialConfig{Kind: kind}))
		}
		f = simulate(t, "[::1]:4433", ServerConfig{})
		closeAll(f.connect("[::1]:4433", DialConfig{Kind: kind}))
		closeAll(f.connect(f.server.URL(), DialConfig{Kind: kind}))
	})
}

func TestParseAddress(t *testing.T) {
	for typed, want := range map[string]address{
		":4433":                     {"", 4433, false},
		"Game.Example:4433/":        {"game.example", 4433, false},
		"https://game.example/?a=b": {"game.example", 443, false},
		"http://game.example":       {"game.example", 443, false},
		"ws://localhost":            {"localhost", 80, true},
		"http://[::1]:4433":         {"::1", 4433, true},
		"http://localhost.example":  {"localhost.example", 443, false},
	} {
		if got, err := parseAddress(typed); got != want || err != nil {
			t.Errorf("%q: got %+v, %v", typed, got, err)
		}
	}
	for typed, want := range map[string]string{
		"":                "no port",
		"game.example":    "no port",
		"localhost:70000": "65535",
		"localhost:abc":   "invalid port",
		"::1:4433":        "[::1]:4433",
		"ftp://localhost": "scheme",
		"local host:4433": "invalid character",
	} {
		_, err := parseAddress(typed)
		wantError(t, err, "invalid address", want)
	}
}

func TestParseKind(t *testing.T) {
	for name, want := range map[string]Kind{"": "", "Auto": "", " QUIC ": QUIC, "WebTransport": WebTransport, "websocket\n": WebSocket} {
		if got, err := ParseKind(name); got != want || err != nil {
			t.Errorf("%q: got %q, %v", name, got, err)
		}
	}
}
