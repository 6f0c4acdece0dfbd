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

	"github.com/tactus-go/tactus/internal/stats"
)

const (
	maxHeaderBytes   = 32 << 10
	httpReadTimeout  = time.Minute
	httpWriteTimeout = 5 * time.Minute // enough for a game's assets on a slow link
	httpIdleTimeout  = time.Minute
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
	handshakes, others stats.Throttle // a log.Logger writes one line at a time
}

func newHTTPLog(to *slog.Logger) *log.Logger { return log.New(&httpLog{log: to}, "", 0) }

func (l *httpLog) Write(line []byte) (int, error) {
	text := strings.TrimSpace(string(line))
	throttle, level, message := &l.others, slog.LevelError, "HTTP server error"
	if strings.HasPrefix(text, "http: TLS handshake error") {
		throttle, level, message = &l.handshakes, slog.LevelDebug, "a TLS handshake failed"
	}
	count, due := throttle.Occur(time.Now())
	if due {
		l.log.Log(context.Background(), level, message, "error", text, "count", count)
	}
	return len(line), nil
}
