package transport

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"github.com/coder/websocket"
)

func (d *dialer) dialWebSocket(ctx context.Context) (Conn, error) {
	socket, err := d.network.DialTCP(ctx, d.server.literal().String())
	if err != nil {
		return nil, err
	}
	limitSendBacklog(socket)
	target := url.URL{Scheme: "wss", Host: d.server.String(), Path: connectPath}
	if d.server.plain {
		target.Scheme = "ws"
	}
	client := &http.Client{
		Transport: &http.Transport{
			DialContext:     func(context.Context, string, string) (net.Conn, error) { return socket, nil },
			TLSClientConfig: withProtocols(d.tls, alpnHTTP1),
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	//nolint:bodyclose // The library owns the body.
	ws, response, err := websocket.Dial(ctx, target.String(), &websocket.DialOptions{HTTPClient: client})
	if err == nil {
		return newWebSocketConn(ws, socket), nil
	}
	_ = socket.Close()
	switch {
	case response == nil || response.StatusCode == http.StatusSwitchingProtocols:
		return nil, err
	case d.server.plain && response.StatusCode == http.StatusTemporaryRedirect:
		return nil, fmt.Errorf("the server requires TLS: use https://%s", d.server)
	default:
		return nil, fmt.Errorf("the server answered %q at %s", response.Status, connectPath)
	}
}
