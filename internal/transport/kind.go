package transport

import (
	"fmt"
	"strings"
)

// ParseKind reads a transport's name. "" and "auto" give the empty Kind, which lets Dial choose.
func ParseKind(name string) (Kind, error) {
	switch kind := Kind(strings.ToLower(strings.TrimSpace(name))); kind {
	case "", "auto":
		return "", nil
	case QUIC, WebTransport, WebSocket:
		return kind, nil
	default:
		return "", fmt.Errorf("unknown transport %q: use quic, webtransport, websocket or auto", name)
	}
}
