package transport

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// networks holds the addresses of trusted proxies.
type networks []netip.Prefix

func parseNetworks(entries []string) (networks, error) {
	var all networks
	for _, entry := range entries {
		prefix, err := netip.ParsePrefix(strings.TrimSpace(entry))
		if ip := parseIP(entry); ip.IsValid() {
			prefix = netip.PrefixFrom(ip, ip.BitLen())
		} else if err != nil || prefix.Addr().Is4In6() {
			return nil, fmt.Errorf(`Config.TrustedProxies: %q is not an address or a network; write it like "10.0.0.7", "10.0.0.0/8" or "fd00::/8"`, entry)
		}
		all = append(all, prefix)
	}
	return all, nil
}

func (n networks) contain(ip netip.Addr) bool {
	return slices.ContainsFunc(n, func(p netip.Prefix) bool { return p.Contains(ip) })
}

// client follows the lines of an X-Forwarded-For header back from the peer, for as long as a
// trusted proxy vouches for the next address. What stands before that, anyone may have written.
func (n networks) client(peer net.Addr, forwardedFor []string) net.Addr {
	ip := ipOf(peer)
	for _, hop := range slices.Backward(strings.Split(strings.Join(forwardedFor, ","), ",")) {
		if !n.contain(ip) {
			break
		}
		if ip = parseIP(hop); ip.IsValid() {
			peer = net.TCPAddrFromAddrPort(netip.AddrPortFrom(ip, 0))
		}
	}
	return peer
}

func ipOf(addr net.Addr) netip.Addr { return parseIP(addr.String()) }

// parseIP reads an address, with or without brackets and a port. It returns the zero value for anything else.
func parseIP(s string) netip.Addr {
	s = strings.TrimSpace(s)
	ip, err := netip.ParseAddr(strings.TrimSuffix(strings.TrimPrefix(s, "["), "]"))
	if err != nil {
		withPort, _ := netip.ParseAddrPort(s)
		ip = withPort.Addr()
	}
	return ip.Unmap().WithZone("")
}
