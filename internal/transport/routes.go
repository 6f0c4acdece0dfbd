package transport

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/tactus-go/tactus/internal/stats"
)

const (
	routesPath     = "/tactus"
	reservedPrefix = routesPath + "/"
	connectPath    = reservedPrefix + "connect"
	infoPath       = reservedPrefix + "info"
)

// routes returns the handler of the TCP port.
func (s *Server) routes() http.Handler {
	ours := http.NewServeMux()
	ours.HandleFunc("GET "+connectPath, s.upgradeWebSocket)
	ours.HandleFunc("GET "+infoPath, s.serveInfo)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pass := socketOf(r).pass
		pass.Settle() // an upgrade begins another handshake
		refusal := pass.Refusal()
		if refusal != nil {
			w.Header().Set("Connection", "close") // an upgrade replaces this
		}
		switch {
		// A page cannot read why an upgrade failed, so its client gets as far as a Conn, and is told there.
		case refusal != nil && r.URL.Path != connectPath && r.URL.Path != infoPath:
			http.Error(w, refusal.Reason, http.StatusServiceUnavailable)
		case r.TLS == nil && !s.allowsPlain(r):
			s.noteUntrustedProxy(r)
			redirectToTLS(w, r)
		case s.config.Handler == nil || strings.HasPrefix(r.URL.Path, reservedPrefix):
			ours.ServeHTTP(w, r)
		default:
			s.config.Handler.ServeHTTP(w, r)
		}
	})
}

// allowsPlain checks the Host header as well as the peer in development,
// since any site can point its own name at 127.0.0.1 (DNS rebinding).
func (s *Server) allowsPlain(r *http.Request) bool {
	peer := parseIP(r.RemoteAddr)
	if s.config.InsecurePlainHTTP {
		return peer.IsLoopback() || len(s.gate.proxies) == 0 || s.gate.proxies.contain(peer)
	}
	host, _ := splitHost(r.Host)
	return s.development != nil && peer.IsLoopback() && isLoopback(host)
}

// noteUntrustedProxy explains a proxy's loop of redirects, once.
func (s *Server) noteUntrustedProxy(r *http.Request) {
	if s.config.InsecurePlainHTTP && r.Header.Get("X-Forwarded-For") != "" {
		s.untrustedProxy.Do(func() {
			s.config.Log.Warn("refused plain HTTP to a peer that is not a trusted proxy: if it is yours, add it to Config.TrustedProxies", "peer", r.RemoteAddr)
		})
	}
}

// redirectToTLS answers with a temporary redirect: a browser would
// remember a permanent one when this port next serves development.
func redirectToTLS(w http.ResponseWriter, r *http.Request) {
	target := *r.URL
	target.Scheme, target.Host = "https", cmp.Or(r.Host, socketOf(r).LocalAddr().String())
	http.Redirect(w, r, target.String(), http.StatusTemporaryRedirect)
}

// screenRequest reports whether a request to one of our routes may go on. If not, it has answered.
func (s *Server) screenRequest(w http.ResponseWriter, r *http.Request) bool {
	// Every origin may read a refusal, so that its page can show the reason.
	w.Header().Set("Access-Control-Allow-Origin", cmp.Or(r.Header.Get("Origin"), "*"))
	w.Header().Set("Vary", "Origin")
	w.Header().Set("Cache-Control", "no-store")
	switch {
	case !s.origins.allows(r):
		s.config.Counters.Drop(stats.BadOrigin, 1)
		text := fmt.Sprintf("The origin %q may not connect: add it to the server's Config.Origins.", r.Header.Get("Origin"))
		http.Error(w, text, http.StatusForbidden)
		return false
	case !s.accepting():
		http.Error(w, "The server is not accepting connections.", http.StatusServiceUnavailable)
		return false
	default:
		return true
	}
}

// info tells a browser how to reach the server over WebTransport.
type info struct {
	WebTransportURL string `json:"webTransportUrl"`
	CertificateHash string `json:"certificateHash,omitempty"`
}

func (s *Server) serveInfo(w http.ResponseWriter, r *http.Request) {
	if s.screenRequest(w, r) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(info{s.webTransportURL(r), s.CertificateHash()})
	}
}

func (s *Server) webTransportURL(r *http.Request) string {
	host, port := splitHost(r.Host)
	udpHost, udpPort := splitHost(s.config.UDP.LocalAddr().String())
	// In Chromium, WebTransport to localhost does not reach a server on 127.0.0.1.
	if isLocalhost(host) {
		host = loopbackIP
		if isLoopback(udpHost) {
			host = udpHost
		}
	}
	// A plain request may have come through a proxy, whose port carries no UDP to us.
	if r.TLS == nil {
		port = udpPort
	}
	u := url.URL{Scheme: "https", Host: net.JoinHostPort(host, cmp.Or(port, "443")), Path: connectPath}
	return u.String()
}
