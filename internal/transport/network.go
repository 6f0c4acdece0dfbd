package transport

import (
	"net"
	"net/netip"
)

// Network returns what counts as the address of a connection's client, for limits above the transport.
// Loopback is kept whole, so that it can be told. A trusted proxy's own has none, and gets the zero value.
func (p *Pass) Network(client net.Addr) netip.Prefix {
	switch ip := ipOf(client); {
	case p == nil || p.gate.proxies.contain(ip):
		return netip.Prefix{}
	case ip.IsLoopback():
		return netip.PrefixFrom(ip, ip.BitLen())
	default:
		return networkOf(ip)
	}
}
