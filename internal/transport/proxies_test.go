package transport

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tactus-go/tactus/session"
)

func tcpAddr(ip string) net.Addr {
	return net.TCPAddrFromAddrPort(netip.AddrPortFrom(netip.MustParseAddr(ip), 5000))
}

func TestOnlyTrustedProxiesSayWhoAClientIs(t *testing.T) {
	proxies, err := parseNetworks([]string{" 10.1.2.3/8 ", "FD00::/8", "192.0.2.1", "[::1]"})
	must(t, err)
	for _, c := range []struct{ peer, header, want string }{
		{"203.0.113.9", "198.51.100.1", "203.0.113.9"},
		{"10.0.0.1", "", "10.0.0.1"},
		{"10.0.0.1", "198.51.100.1", "198.51.100.1"},
		{"::ffff:10.0.0.1", " 198.51.100.1:4711 ", "198.51.100.1"},
		{"10.0.0.1", "203.0.113.66, 198.51.100.1, 192.0.2.1", "198.51.100.1"},
		{"10.0.0.1", "203.0.113.66\n198.51.100.1", "198.51.100.1"},
		{"10.0.0.1", "203.0.113.66, unknown, 192.0.2.1", "192.0.2.1"},
		{"fd00::1%eth0", "[2001:DB8::1]:80", "2001:db8::1"},
		{"::1", "2001:db8::1", "2001:db8::1"},
	} {
		if got := ipOf(proxies.client(tcpAddr(c.peer), strings.Split(c.header, "\n"))); got.String() != c.want {
			t.Errorf("%q from %s: got %s, want %s", c.header, c.peer, got, c.want)
		}
	}
}

func TestAnInvalidProxyIsNamed(t *testing.T) {
	for _, entry := range []string{"", "proxy.example", "10.0.0.0/33", "10.0.0.1, 10.0.0.2"} {
		_, err := parseNetworks([]string{entry})
		wantError(t, err, "Config.TrustedProxies", fmt.Sprintf("%q", entry))
	}
}

// forward opens a WebSocket as a proxy would for a client, and returns the server's end.
func (f *fixture) forward(client string) Conn {
	f.t.Helper()
	conn := tls.Client(f.dialTCP(), &tls.Config{InsecureSkipVerify: true})
	send(f.t, conn, "GET "+connectPath+" HTTP/1.1\r\nHost: game.example\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"+
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nX-Forwarded-For: "+client+"\r\n\r\n")
	expect(f.t, bufio.NewReader(conn), "HTTP/1.1 101")
	server := <-f.accepted
	f.t.Cleanup(func() { closeAll(server) })
	return server
}

func TestBehindATrustedProxyEachClientHasItsOwnAddressAndLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := simulate(t, "", ServerConfig{TrustedProxies: []string{"127.0.0.0/8"}, Limits: session.Limits{MaxConnectionsPerAddress: 1}})
		for _, client := range []string{"198.51.100.1", "198.51.100.2", "2001:db8::1", "2001:db8:0:1::1"} {
			conn := f.forward(client)
			if wantRefusal(t, PassOf(conn), nil); ipOf(conn.RemoteAddr()).String() != client {
				t.Errorf("the client %s appears as %s", client, conn.RemoteAddr())
			}
		}
		wantRefusal(t, PassOf(f.forward("203.0.113.1, 198.51.100.1")), addressFull)
		wantRefusal(t, PassOf(f.forward("2001:db8::2")), addressFull)
	})
}

// FuzzForwardedFor checks that nothing which a client writes in the header changes who it is.
func FuzzForwardedFor(f *testing.F) {
	for _, seed := range []string{"", "10.0.0.2", "203.0.113.1, [::1]:80,,unknown", "fe80::1%eth0", "10.0.0.0/8", "::ffff:10.0.0.0/104"} {
		f.Add(seed)
	}
	proxies, proxy, client := networks{netip.MustParsePrefix("10.0.0.0/8")}, tcpAddr("10.0.0.1"), tcpAddr("198.51.100.1")
	f.Fuzz(func(t *testing.T, written string) {
		for _, got := range []net.Addr{
			proxies.client(client, []string{written}),
			proxies.client(proxy, []string{written + ", 198.51.100.1"}),
			proxies.client(proxy, []string{written, "198.51.100.1, 10.0.0.2"}),
		} {
			if ipOf(got) != ipOf(client) {
				t.Errorf("the client passed for %s", got)
			}
		}
		if got := proxies.client(proxy, []string{written}); !networkOf(ipOf(got)).IsValid() {
			t.Errorf("%s is no address", got)
		}
		if parsed, err := parseNetworks([]string{written}); err == nil && !parsed.contain(parsed[0].Addr()) {
			t.Errorf("%v does not hold its own address", parsed)
		}
	})
}
