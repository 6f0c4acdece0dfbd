package transport

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/coder/websocket"
)

func (d *dialer) dialWebSocket(ctx context.Context) (Conn, error) {
	socket, err := d.network.DialTCP(ctx, d.server.literal().String())
	if err != nil {
		return nil, err
	}
	limitSendBacklog(socket)
	scheme := "wss"
	if d.server.plain {
		scheme = "ws"
	}
	client := &http.Client{
		Transport: &http.Transport{
			DialContext:     func(context.Context, string, string) (net.Conn, error) { return socket, nil },
			TLSClientConfig: withProtocols(d.tls, alpnHTTP1),
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	//nolint:bodyclose // The library owns the body.
	ws, response, err := websocket.Dial(ctx, d.connectURL(scheme), &websocket.DialOptions{HTTPClient: client})
	if err == nil {
		return newWebSocketConn(ws, socket), nil
	}
	_ = socket.Close()
	switch {
	case response == nil || response.StatusCode == http.StatusSwitchingProtocols:
		return nil, err
	case d.server.plain && response.StatusCode == http.StatusTemporaryRedirect:
		return nil, fmt.Errorf("the server requires TLS: use https://%s", strings.TrimPrefix(Node{d.server, d.prefix}.String(), "http://"))
	default:
		return nil, &statusError{status: response.StatusCode, path: d.prefix + connectPath}
	}
}

// statusError is an HTTP answer that is no upgrade.
type statusError struct {
	status int
	path   string
}

func (e *statusError) Error() string {
	return fmt.Sprintf(`the server answered "%d %s" at %s`, e.status, http.StatusText(e.status), e.path)
}
