package transport

import (
	"cmp"
	"context"
	"fmt"
	"net"

	"github.com/tactus-go/tactus/internal/typed"
)

// DialLane returns a socket for the lane of a connection, and where it sends. The welcome's address may leave
// the host, or everything, to be that of the connection's peer. A server elsewhere cannot name loopback.
func DialLane(ctx context.Context, addr string, peer net.Addr, network Network) (net.PacketConn, *net.UDPAddr, error) {
	connected, err := parseAddress(peer.String())
	if err != nil {
		return nil, nil, err
	}
	named, err := parseAddress(cmp.Or(addr, peer.String()))
	if err != nil {
		return nil, nil, err
	}
	if typed.IsEveryInterface(named.host) {
		named.host = connected.host
	}
	server, err := resolveUDP(ctx, named.literal())
	if err != nil {
		return nil, nil, err
	}
	if (server.IP.IsLoopback() || server.IP.IsUnspecified()) && !isLoopback(connected.host) {
		return nil, nil, fmt.Errorf("the lane's address %q is on loopback, and %s is not", addr, peer)
	}
	if network == nil {
		network = systemNetwork{}
	}
	socket, err := network.ListenUDP()
	return socket, server, err
}
