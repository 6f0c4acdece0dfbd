package transport

import (
	"net"
	"net/netip"
	"testing"
)

func TestAClientsNetworkIsItsAddressOrItsSubnetUnlessItIsATrustedProxy(t *testing.T) {
	pass := &Pass{gate: &gate{proxies: networks{netip.MustParsePrefix("10.0.0.0/8")}}}
	for client, want := range map[string]string{
		"192.0.2.7:1":          "192.0.2.7/32",
		"[::ffff:192.0.2.7]:1": "192.0.2.7/32",
		"[2001:db8::1:2]:1":    "2001:db8::/64",
		"[::1]:1":              "::1/128",
		"10.1.2.3:1":           netip.Prefix{}.String(),
	} {
		if got := pass.Network(net.UDPAddrFromAddrPort(netip.MustParseAddrPort(client))).String(); got != want {
			t.Errorf("%s counts as %s, want %s", client, got, want)
		}
	}
}
