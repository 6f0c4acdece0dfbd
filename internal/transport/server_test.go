package transport

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"

	"github.com/tactus-go/tactus/internal/netsim"
)

// handshake returns a bare QUIC connection to the server.
func (f *fixture) handshake(protocol string) *quic.Conn {
	f.t.Helper()
	d, err := newDialer(f.addr, DialConfig{Network: f.network})
	must(f.t, err)
	conn, err := d.handshake(f.t.Context(), protocol)
	must(f.t, err)
	f.t.Cleanup(func() { closeAll(quicCloser{conn}) })
	return conn
}

func TestInvalidSettingsAreNamed(t *testing.T) {
	sim := netsim.New(1)
	defer sim.Close()
	udp, _, err := sim.Listen(simAddr)
	must(t, err)
	cases := map[string]ServerConfig{
		"HandshakeTimeout": {HandshakeTimeout: -1},
		"no certificate":   {TLS: &tls.Config{}},
		"choose one":       {TLS: &tls.Config{}, CertFile: "cert.pem"},
		"without":          {KeyFile: "key.pem"},
		"missing.pem":      {CertFile: "missing.pem"},
		"xn--":             {Origins: []string{"https://spél.example"}},
	}
	for _, entry := range []string{"", "game.example", "game.example:443", "https://game.example/play", "https://*", "https://a*.example", "https://a.example,b.example"} {
		cases[`Config.Origins: "`+entry+`"`] = ServerConfig{Origins: []string{entry}}
	}
	for want, config := range cases {
		config.UDP, config.Accept = udp, func(Conn) {}
		_, err := Serve(config)
		wantError(t, err, want)
	}
}

func TestURLIsPlainOnlyInDevelopmentOnLoopback(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		serverTLS, _ := production(t)
		for want, f := range map[string]*fixture{
			"http://127.0.0.1:4433":  simulate(t, simAddr, ServerConfig{}),
			"http://127.0.0.1:80":    simulate(t, "[::]:80", ServerConfig{}),
			"https://192.0.2.1:4433": simulate(t, publicAddr, ServerConfig{}),
			"https://127.0.0.1:4433": simulate(t, simAddr, ServerConfig{TLS: serverTLS}),
		} {
			if got := f.server.URL(); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	})
}

func TestPeerThatOpensNoStreamIsClosed(t *testing.T) {
	const timeout = 3 * time.Second
	for name, connect := range map[string]func(*fixture) <-chan struct{}{
		"QUIC":   func(f *fixture) <-chan struct{} { return f.handshake(alpnTactus).Context().Done() },
		"HTTP/3": func(f *fixture) <-chan struct{} { return f.handshake(http3.NextProtoH3).Context().Done() },
		"WebTransport": func(f *fixture) <-chan struct{} {
			session, _ := f.openSession(simAddr, "")
			return session.Context().Done()
		},
	} {
		bubble(t, name, func(t *testing.T) {
			f := simulate(t, "", ServerConfig{HandshakeTimeout: timeout})
			wantDuration(t, timeout, timeout+100*time.Millisecond, func() { <-connect(f) })
			if len(f.accepted) > 0 {
				t.Error("it was accepted")
			}
		})
	}
}

func TestPeerGetsFewStreamsAndOneConn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := simulate(t, "", ServerConfig{})
		conn := f.handshake(alpnTactus)
		opened := 0
		for range 50 {
			if stream, err := conn.OpenStream(); err == nil {
				send(t, stream, "x")
				closeAll(stream)
				opened++
			}
			time.Sleep(100 * time.Millisecond)
		}
		if opened != maxStreams || len(f.accepted) != 1 {
			t.Errorf("opened %d streams and %d Conns", opened, len(f.accepted))
		}
	})
}

func TestEndOfAWebTransportSessionClosesItsConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := simulate(t, "", ServerConfig{})
		session, _ := f.openSession(simAddr, "")
		stream, err := session.OpenStream()
		must(t, err)
		send(t, stream, "hello")
		server, _ := beneath(<-f.accepted).(*quicConn)
		must(t, session.CloseWithError(0, ""))
		wantDuration(t, 0, 100*time.Millisecond, func() { <-server.conn.Context().Done() })
	})
}

func TestStatelessResetEndsAConnWhoseCloseWasLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := simulate(t, "", ServerConfig{})
		client, server := f.pair(QUIC)
		time.Sleep(time.Second)
		f.link.Set(netsim.Faults{Down: true})
		closeAll(server)
		time.Sleep(time.Second) // the server forgets the connection
		f.link.Set(netsim.Faults{})
		must(t, client.SendDatagram(make([]byte, 100)))
		_, err := client.ReceiveDatagram()
		wantError(t, err, "stateless reset")
	})
}

func TestWebSocketWritesAreBinaryMessagesAndTextIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := simulate(t, "", ServerConfig{}).pair(WebSocket)
		peer, _ := client.(*webSocketConn)
		for _, size := range []int{1, 20_000} {
			send(t, server, string(make([]byte, size)))
			if kind, message, err := peer.ws.Read(t.Context()); kind != websocket.MessageBinary || len(message) != size {
				t.Errorf("got %v of %d bytes, error %v", kind, len(message), err)
			}
		}
		must(t, peer.ws.Write(t.Context(), websocket.MessageText, []byte("hi")))
		_, err := server.Read(make([]byte, 2))
		wantError(t, err, "text message")
	})
}

func TestCloseWaitsForAcceptAndFreesThePort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := simulate(t, "", ServerConfig{})
		f.server.Close()
		udp, _, err := f.sim.Listen(simAddr)
		must(t, err)
		server, err := Serve(ServerConfig{UDP: udp, Accept: func(c Conn) {
			awaitEnd(c)
			time.Sleep(time.Second)
		}})
		must(t, err)
		client, err := f.dial(simAddr, DialConfig{})
		must(t, err)
		send(t, client, "hello")
		time.Sleep(time.Second)
		wantDuration(t, time.Second, time.Second, server.Close)
	})
}

func TestCloseDoesNotWaitForHandshakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := simulate(t, "", ServerConfig{})
		f.handshake(alpnTactus)
		f.openSession(simAddr, "")
		f.get("https://"+simAddr+infoPath, http.Header{})
		silent := f.dialTCP()
		time.Sleep(time.Second)
		wantDuration(t, 0, 0, func() { f.server.Close(); awaitEnd(silent) })
	})
}

func TestUsersTLSCallbacksAndACMEKeepWorking(t *testing.T) {
	for name, wrap := range map[string]func(*tls.Config) *tls.Config{
		"GetCertificate": func(c *tls.Config) *tls.Config {
			get := func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &c.Certificates[0], nil }
			return &tls.Config{GetCertificate: get, NextProtos: c.NextProtos}
		},
		"GetConfigForClient": func(c *tls.Config) *tls.Config {
			return &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return c, nil }}
		},
	} {
		bubble(t, name, func(t *testing.T) {
			serverTLS, clientTLS := production(t)
			serverTLS.NextProtos = []string{"h2", alpnHTTP1, alpnACME} // as autocert has them
			f := simulate(t, publicAddr, ServerConfig{TLS: wrap(serverTLS)})
			for _, kind := range allKinds() {
				closeAll(f.connect(publicAddr, DialConfig{Kind: kind, TLS: clientTLS}))
			}
			for want, offered := range map[string][]string{alpnACME: {alpnACME}, alpnHTTP1: {"h2", alpnHTTP1}} {
				conn := tls.Client(f.dialTCP(), withProtocols(clientTLS, offered...))
				must(t, conn.HandshakeContext(t.Context()))
				if got := conn.ConnectionState().NegotiatedProtocol; got != want {
					t.Errorf("negotiated %q of %q", got, offered)
				}
			}
		})
	}
}

func TestDevelopmentCertificateRenewsUnderARunningServer(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		f := simulate(t, "", ServerConfig{})
		first := f.server.CertificateHash()
		time.Sleep(30 * 24 * time.Hour)
		_, err := f.dial(simAddr, DialConfig{Kind: kind, CertificateHash: first})
		wantError(t, err, "does not match")
		closeAll(f.connect(simAddr, DialConfig{Kind: kind, CertificateHash: f.server.CertificateHash()}))
	})
}

func TestPEMFileReloadsUnderARunningServer(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		file := filepath.Join(t.TempDir(), "both.pem")
		replace := func() DialConfig {
			serverTLS, clientTLS := production(t)
			cert := serverTLS.Certificates[0]
			key, err := x509.MarshalPKCS8PrivateKey(cert.PrivateKey)
			must(t, err)
			text := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
			text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Leaf.Raw})...)
			must(t, os.WriteFile(file, text, 0o600))
			return DialConfig{Kind: kind, TLS: clientTLS}
		}
		trustsFirst := replace()
		f := simulate(t, "", ServerConfig{CertFile: file})
		closeAll(f.connect(simAddr, trustsFirst))
		trustsSecond := replace()
		time.Sleep(5 * time.Second)
		closeAll(f.connect(simAddr, trustsSecond))
	})
}

func TestEachFailedSocketIsLoggedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := simulate(t, "", ServerConfig{})
		f.sim.Close()
		synctest.Wait()
		if log := f.log.String(); strings.Count(log, "UDP socket failed") != 1 || strings.Count(log, "TCP listener failed") != 1 {
			t.Errorf("logged:\n%s", log)
		}
	})
}
