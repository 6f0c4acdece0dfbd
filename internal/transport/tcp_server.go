package transport

import (
	"context"
	"crypto/tls"
	"log"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

const (
	maxHeaderBytes   = 32 << 10
	httpReadTimeout  = time.Minute
	httpWriteTimeout = 5 * time.Minute // enough for a game's assets on a slow link
	httpIdleTimeout  = time.Minute
	httpLogInterval  = 10 * time.Second
)

type socketKey struct{}

// serveTCP serves HTTP/1.1, which WebSocket needs, until the listener that it returns is closed.
func serveTCP(s *Server, tlsConfig *tls.Config) (net.Listener, *http.Server) {
	listener := listenDual(s, withProtocols(tlsConfig, alpnHTTP1))
	server := &http.Server{
		Handler:           s.routes(),
		ReadHeaderTimeout: s.config.HandshakeTimeout,
		ReadTimeout:       httpReadTimeout,
		WriteTimeout:      httpWriteTimeout,
		IdleTimeout:       httpIdleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          newHTTPLog(s.config.Log),
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			if secure, ok := conn.(*tls.Conn); ok {
				conn = secure.NetConn()
			}
			return context.WithValue(ctx, socketKey{}, conn)
		},
	}
	s.goroutines.Go(func() {
		if err := server.Serve(listener); s.accepting() {
			s.config.Log.Error("the TCP listener failed", "error", err)
		}
	})
	return listener, server
}

func socketOf(r *http.Request) *tcpSocket {
	socket, _ := r.Context().Value(socketKey{}).(*tcpSocket)
	return socket
}

// httpLog passes on a sample of net/http's complaints, most of which any client can cause.
// Failed handshakes are sampled apart, so that they cannot hide a handler's panic.
type httpLog struct {
	log                *slog.Logger
	handshakes, others rate.Sometimes
}

func newHTTPLog(to *slog.Logger) *log.Logger {
	l := &httpLog{log: to}
	l.handshakes.Interval, l.others.Interval = httpLogInterval, httpLogInterval
	return log.New(l, "", 0)
}

func (l *httpLog) Write(line []byte) (int, error) {
	text := strings.TrimSpace(string(line))
	if strings.HasPrefix(text, "http: TLS handshake error") {
		l.handshakes.Do(func() { l.log.Debug("a TLS handshake failed", "error", text) })
	} else {
		l.others.Do(func() { l.log.Error("HTTP server error", "error", text) })
	}
	return len(line), nil
}
