package typed

import (
	"net/netip"
	"strings"
)

// IsLoopback reports whether a host is this machine whatever DNS says: a loopback address, or localhost.
// "localhost." and "db.localhost" are not, since Go's resolver asks DNS for them.
func IsLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// IsEveryInterface reports whether a host is empty or an unspecified address, such as 0.0.0.0.
func IsEveryInterface(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return host == "" || ip.Unmap().IsUnspecified()
}
