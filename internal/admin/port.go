package admin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/netutil"

	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/typed"
)

const (
	// minToken is the length of the shortest token for a port that other machines can reach.
	minToken       = 16
	maxConnections = 256
	writeTimeout   = 30 * time.Second
)

// Port is a listening admin port.
type Port struct {
	server *http.Server
	url    string
	done   chan struct{}
}

// Listen serves the admin routes on an address. Close must follow.
func Listen(addr string, config Config) (*Port, error) {
	hostPort, loopback, err := transport.HostPort(addr)
	if err != nil {
		return nil, fmt.Errorf("Config.Admin.Addr: %w", err)
	}
	if err := checkToken(config.Token, hostPort, loopback); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", hostPort)
	if err != nil {
		return nil, fmt.Errorf("Config.Admin.Addr: %w", err)
	}
	p := &Port{url: urlOf(listener.Addr().(*net.TCPAddr)), done: make(chan struct{}), server: &http.Server{
		Handler:     Handler(config),
		ReadTimeout: 10 * time.Second, WriteTimeout: writeTimeout, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(config.Log.Handler(), slog.LevelWarn),
	}}
	go func() {
		defer close(p.done)
		if err := p.server.Serve(netutil.LimitListener(listener, maxConnections)); !errors.Is(err, http.ErrServerClosed) {
			config.Log.Error("the admin port has stopped", "error", err)
		}
	}()
	return p, nil
}

func checkToken(token, hostPort string, loopback bool) error {
	switch trimmed := typed.Trim(token); {
	case token != "" && trimmed == "":
		return errors.New("Config.Admin.Token is blank")
	case strings.ContainsFunc(trimmed, func(r rune) bool { return r < ' ' || r > '~' }):
		return errors.New("Config.Admin.Token must be printable ASCII, since it travels in an HTTP header")
	case !loopback && len(trimmed) < minToken:
		return fmt.Errorf("Config.Admin.Addr is %s, which other machines can reach: set Config.Admin.Token "+
			"to a secret of at least %d characters, or listen on 127.0.0.1", hostPort, minToken)
	}
	return nil
}

func urlOf(addr *net.TCPAddr) string {
	if addr.IP.IsUnspecified() {
		addr = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: addr.Port}
	}
	return "http://" + addr.String()
}

// URL returns the inspector's address.
func (p *Port) URL() string { return p.url }

// Close stops listening, and cuts off the requests in progress.
func (p *Port) Close() {
	_ = p.server.Close() // there is nothing to do about a failed close
	<-p.done
}
