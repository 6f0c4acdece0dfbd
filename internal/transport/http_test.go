package transport

import (
	"bufio"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"
)

type reply struct {
	status int
	header http.Header
	body   string
}

func (f *fixture) dialTCP() net.Conn {
	f.t.Helper()
	conn, err := f.network.DialTCP(f.t.Context(), f.addr)
	must(f.t, err)
	f.t.Cleanup(func() { closeAll(conn) })
	return conn
}

// get sends a request to the fixture's server, whatever host the URL names.
func (f *fixture) get(url string, header http.Header) reply {
	f.t.Helper()
	request, err := http.NewRequestWithContext(f.t.Context(), http.MethodGet, url, nil)
	must(f.t, err)
	request.Header = header
	conn := f.dialTCP()
	if request.URL.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{InsecureSkipVerify: true})
	}
	must(f.t, request.Write(conn))
	response, err := http.ReadResponse(bufio.NewReader(conn), request)
	must(f.t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	must(f.t, err)
	return reply{response.StatusCode, response.Header, string(body)}
}

func (f *fixture) webSocketStatus(host, origin string) int {
	return f.get("https://"+host+connectPath, http.Header{
		"Origin": {origin}, "Connection": {"Upgrade"}, "Upgrade": {"websocket"},
		"Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {strings.Repeat("A", 22) + "=="},
	}).status
}

func (f *fixture) openSession(host, origin string) (*webtransport.Session, int) {
	f.t.Helper()
	client, err := new(webtransport.Transport).NewClientConn(f.handshake(http3.NextProtoH3))
	must(f.t, err)
	//nolint:bodyclose // The body is the session.
	response, session, err := client.Dial(f.t.Context(), "https://"+host+connectPath, http.Header{"Origin": {origin}})
	if response == nil {
		f.t.Fatal(err)
	}
	return session, response.StatusCode
}

func TestOneOriginRuleGuardsEveryRoute(t *testing.T) {
	listed := []string{" HTTPS://Site.Example:443/ ", "https://*.cdn.example", "capacitor://app"}
	for _, c := range []struct {
		development  bool
		origins      []string
		host, origin string
		want         bool
	}{
		{false, nil, "game.example", "", true},
		{false, nil, "game.example", "https://game.example", true},
		{false, nil, "game.example:443", "https://game.example", true},
		{false, nil, "127.0.0.1:4433", "https://localhost:4433", true},
		{false, nil, "game.example", "http://game.example", false},
		{false, nil, "game.example:4433", "https://game.example", false},
		{false, nil, "127.0.0.1:4433", "http://localhost:5173", false},
		{true, nil, "127.0.0.1:4433", "http://localhost:5173", true},
		{true, nil, "127.0.0.1:4433", "http://[::1]:5173", true},
		{true, nil, "127.0.0.1:4433", "http://localhost.other.example", false},
		{true, nil, "127.0.0.1:4433", "null", false},
		{false, listed, "game.example", "https://site.example", true},
		{false, listed, "game.example", "https://a.b.cdn.example", true},
		{false, listed, "game.example", "capacitor://app", true},
		{false, listed, "game.example", "http://site.example", false},
		{false, listed, "game.example", "https://site.example:8443", false},
		{false, listed, "game.example", "https://cdn.example", false},
		{false, listed, "game.example", "https://othercdn.example", false},
		{false, []string{"*"}, "game.example", "null", true},
	} {
		bubble(t, c.origin+" to "+c.host, func(t *testing.T) {
			config := ServerConfig{Origins: c.origins}
			if !c.development {
				config.TLS, _ = production(t)
			}
			f := simulate(t, "", config)
			answer := f.get("https://"+c.host+infoPath, http.Header{"Origin": {c.origin}})
			_, sessionStatus := f.openSession(c.host, c.origin)
			want := [3]int{http.StatusOK, http.StatusOK, http.StatusSwitchingProtocols}
			if !c.want {
				want = [3]int{http.StatusForbidden, http.StatusForbidden, http.StatusForbidden}
			}
			if got := [3]int{answer.status, sessionStatus, f.webSocketStatus(c.host, c.origin)}; got != want {
				t.Errorf("info, WebTransport and WebSocket answered %v, want %v", got, want)
			}
			if got := answer.header.Get("Access-Control-Allow-Origin"); c.origin != "" && got != c.origin {
				t.Errorf("the answer is readable by %q", got)
			}
			if strings.Contains(answer.body, "Config.Origins") == c.want {
				t.Errorf("answered %q", answer.body)
			}
		})
	}
}

func TestPlainHTTPIsServedOnlyWhereItIsSafe(t *testing.T) {
	for name, c := range map[string]struct {
		production, insecure bool
		peer, host           string
		served               bool
	}{
		"development":     {false, false, "127.0.0.1", "localhost:4433", true},
		"rebound name":    {false, false, "127.0.0.1", "other.example:4433", false},
		"distant peer":    {false, false, "192.0.2.7", "localhost:4433", false},
		"production":      {true, false, "127.0.0.1", "localhost:4433", false},
		"behind a proxy":  {true, true, "192.0.2.7", "game.example", true},
		"IPv6 loopback":   {false, false, "::1", "[::1]:4433", true},
		"lookalike label": {false, false, "127.0.0.1", "127.0.0.1.other.example", false},
	} {
		bubble(t, name, func(t *testing.T) {
			config := ServerConfig{InsecurePlainHTTP: c.insecure, Handler: echoPath()}
			if c.production {
				config.TLS, _ = production(t)
			}
			f := simulate(t, "", config)
			f.server.Close()
			udp, tcp, err := f.sim.Listen(simAddr)
			must(t, err)
			config.UDP, config.TCP = udp, peersFrom{tcp, net.ParseIP(c.peer)}
			f.serve(config)

			secure := "https://" + c.host + "/page?name=Ann"
			plain := f.get("http://"+c.host+"/page?name=Ann", nil)
			if c.served && plain.body != "/page" || !c.served && plain.header.Get("Location") != secure {
				t.Errorf("plain HTTP gave %+v", plain)
			}
			if got := f.get(secure, nil); got.body != "/page" {
				t.Errorf("TLS gave %+v", got)
			}
		})
	}
}

func TestWithTrustedProxiesOnlyTheyAndLoopbackAreServedPlainHTTP(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := simulate(t, "", ServerConfig{InsecurePlainHTTP: true, TrustedProxies: []string{"192.0.2.0/28"}, Handler: echoPath()})
		for peer, served := range map[string]bool{"192.0.2.7": true, "127.0.0.1": true, "192.0.2.77": false} {
			f.moveTo(netip.MustParseAddr(peer))
			page := f.get("http://game.example/page", http.Header{"X-Forwarded-For": {"192.0.2.7"}})
			if served && page.body != "/page" || !served && page.header.Get("Location") != "https://game.example/page" {
				t.Errorf("%s got %+v", peer, page)
			}
			conn, err := f.dial("ws://"+simAddr, DialConfig{Kind: WebSocket})
			if err == nil {
				closeAll(conn, <-f.accepted)
			}
			if (err == nil) != served {
				t.Errorf("a plain WebSocket from %s gave %v", peer, err)
			}
		}
		if !strings.Contains(f.log.String(), "add it to Config.TrustedProxies") {
			t.Errorf("the log has no remedy:\n%s", f.log.String())
		}
	})
}

// peersFrom makes every peer seem to be at one address.
type peersFrom struct {
	net.Listener

	ip net.IP
}

type peerFrom struct {
	net.Conn

	ip net.IP
}

func (l peersFrom) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return peerFrom{conn, l.ip}, err
}

func (c peerFrom) RemoteAddr() net.Addr { return &net.TCPAddr{IP: c.ip, Port: 1} }

func echoPath() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Path) })
}

func TestPlainWebSocketToProductionIsToldToUseTLS(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		serverTLS, _ := production(t)
		_, err := simulate(t, "", ServerConfig{TLS: serverTLS}).dial("ws://"+simAddr, DialConfig{Kind: WebSocket})
		wantError(t, err, "use https://"+simAddr)
	})
}

func TestInfoTellsBrowsersWhereToConnect(t *testing.T) {
	for name, c := range map[string]struct {
		production  bool
		listen, url string
		want        string
	}{
		"localhost":      {false, simAddr, "http://localhost:4433", simAddr},
		"IPv6":           {false, "[::1]:4433", "http://localhost:4433", "[::1]:4433"},
		"through Vite":   {false, simAddr, "http://localhost:5173", simAddr},
		"forwarded port": {true, simAddr, "https://game.example", "game.example:443"},
	} {
		bubble(t, name, func(t *testing.T) {
			config := ServerConfig{Handler: echoPath()}
			if c.production {
				config.TLS, _ = production(t)
			}
			f := simulate(t, c.listen, config)
			answer := f.get(c.url+infoPath, nil)
			var got map[string]string
			must(t, json.Unmarshal([]byte(answer.body), &got))
			hash, hasHash := got["certificateHash"]
			if got["webTransportUrl"] != "https://"+c.want+"/tactus/connect" || hasHash == c.production || hash != f.server.CertificateHash() {
				t.Errorf("got %v", got)
			}
			if answer.header.Get("Cache-Control") != "no-store" {
				t.Errorf("got the header %v", answer.header)
			}
			if got := f.get(c.url+"/tactus/other", nil); got.status != http.StatusNotFound {
				t.Errorf("a reserved path gave %+v", got)
			}
		})
	}
}

func TestSlowTCPClientsAreClosedAndHoldUpNobody(t *testing.T) {
	for name, start := range map[string]string{"silent": "", "TLS": "\x16\x03", "HTTP": "GET / HTTP/1.1\r\n"} {
		bubble(t, name, func(t *testing.T) {
			f := simulate(t, "", ServerConfig{HandshakeTimeout: 3 * time.Second})
			slow := f.dialTCP()
			send(t, slow, start)
			wantDuration(t, 0, 0, func() { f.pair(WebSocket) })
			wantDuration(t, 3*time.Second, 3*time.Second, func() { awaitEnd(slow) })
		})
	}
}

func TestClientsCannotFillTheLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := simulate(t, "", ServerConfig{Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("oops") })})
		for range 50 {
			for _, request := range []string{"\x16 not TLS at all", fmt.Sprintf("GET / HTTP/1.1\r\nHost: %s\r\n\r\n", simAddr)} {
				conn := f.dialTCP()
				send(t, conn, request)
				awaitEnd(conn)
			}
		}
		if log := f.log.String(); strings.Count(log, "\n") != 2 || !strings.Contains(log, "oops") {
			t.Errorf("want one failed handshake and one panic, got:\n%s", log)
		}
	})
}
