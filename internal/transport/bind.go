package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"

	"github.com/tactus-go/tactus/internal/socket"
)

// bindAttempts bounds the search for a port that is free on both protocols.
const bindAttempts = 20

// Bind opens a UDP socket and a TCP listener on one port number. Port 0 picks a free one.
func Bind(addr string) (net.PacketConn, net.Listener, error) {
	a, err := parseAddress(addr)
	if err != nil {
		return nil, nil, err
	}
	for attempt := 1; ; attempt++ {
		udp, tcp, err := bindBoth(a.literal())
		switch {
		case err == nil:
			return socket.Batched(udp), tcp, nil
		case a.port == 0 && attempt < bindAttempts:
		case errors.Is(err, syscall.EADDRINUSE):
			return nil, nil, fmt.Errorf("cannot listen on %s: the port is in use; stop the program that has it, or choose another: %w", a, err)
		case errors.Is(err, os.ErrPermission):
			return nil, nil, fmt.Errorf("cannot listen on %s: this user may not use the port; choose one above 1023: %w", a, err)
		default:
			return nil, nil, fmt.Errorf("cannot listen on %s: %w", a, err)
		}
	}
}

func bindBoth(a address) (net.PacketConn, net.Listener, error) {
	var config net.ListenConfig
	tcp, err := config.Listen(context.Background(), "tcp", a.String())
	if err != nil {
		return nil, nil, err
	}
	udp, err := config.ListenPacket(context.Background(), "udp", tcp.Addr().String())
	if err != nil {
		_ = tcp.Close()
		return nil, nil, err
	}
	return udp, tcp, nil
}
