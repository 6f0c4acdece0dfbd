package transport

import (
	"net"
	"net/netip"
	"testing"

	"github.com/tactus-go/tactus/internal/netsim"
)

func TestWhereALaneSends(t *testing.T) {
	network := netsim.New(1)
	defer network.Close()
	for _, c := range []struct{ peer, named, want string }{
		{"192.0.2.1:443", "", "192.0.2.1:443"},
		{"192.0.2.1:443", ":4433", "192.0.2.1:4433"},
		{"[2001:db8::1]:443", "0.0.0.0:4433", "[2001:db8::1]:4433"},
		{"192.0.2.1:443", "https://192.0.2.2", "192.0.2.2:443"},
		{"127.0.0.1:443", "http://127.0.0.1:4433", "127.0.0.1:4433"},
		{"192.0.2.1:443", "127.0.0.1:4433", ""},
		{"192.0.2.1:443", "no address", ""},
	} {
		got := ""
		_, server, err := DialLane(t.Context(), c.named, net.TCPAddrFromAddrPort(netip.MustParseAddrPort(c.peer)), network.NewLink(netsim.Faults{}))
		if err == nil {
			got = server.String()
		}
		if got != c.want {
			t.Errorf("%q from %s leads to %q, want %q: %v", c.named, c.peer, got, c.want, err)
		}
	}
}
