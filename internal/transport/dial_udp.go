package transport

import (
	"context"
	"net"
	"net/netip"
	"slices"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
)

func (d *dialer) dialUDP(ctx context.Context, kind Kind) (Conn, error) {
	protocol, open := alpnTactus, openRaw
	if kind == WebTransport {
		protocol, open = http3.NextProtoH3, openWebTransport
	}
	conn, err := d.handshake(ctx, protocol)
	if err != nil {
		return nil, err
	}
	c, err := open(ctx, conn, d.connectURL("https"))
	if err != nil {
		_ = quicCloser{conn}.Close()
	}
	return c, err
}

func openRaw(ctx context.Context, conn *quic.Conn, _ string) (Conn, error) {
	stream, err := conn.OpenStreamSync(ctx)
	if err != nil {
		return nil, err
	}
	return newRawConn(conn, stream), nil
}

// handshake returns a QUIC connection on a socket of its own, which is closed with it.
func (d *dialer) handshake(ctx context.Context, protocol string) (*quic.Conn, error) {
	remote, err := resolveUDP(ctx, d.server.literal())
	if err != nil {
		return nil, err
	}
	socket, err := d.network.ListenUDP()
	if err != nil {
		return nil, err
	}
	conn, err := quic.Dial(ctx, socket, remote, withProtocols(d.tls, protocol), quicConfig())
	if err != nil {
		_ = socket.Close()
		return nil, err
	}
	context.AfterFunc(conn.Context(), func() { _ = socket.Close() })
	return conn, nil
}

// resolveUDP is net.ResolveUDPAddr with a context. It too prefers IPv4.
func resolveUDP(ctx context.Context, a address) (*net.UDPAddr, error) {
	ip, err := netip.ParseAddr(a.host)
	if err != nil {
		ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", a.host)
		if err != nil {
			return nil, err
		}
		ip = ips[max(0, slices.IndexFunc(ips, func(ip netip.Addr) bool { return ip.Unmap().Is4() }))]
	}
	return net.UDPAddrFromAddrPort(netip.AddrPortFrom(ip.Unmap(), a.port)), nil
}
