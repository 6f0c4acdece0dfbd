package transport

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/tactus-go/tactus/internal/typed"
)

const loopbackIP = "127.0.0.1"

// address is a server's address, cleaned of the ways in which people type one.
type address struct {
	host  string // lower case, without brackets; empty for every interface
	port  uint16
	plain bool // given as an http:// or ws:// URL, for a loopback host
}

func parseAddress(text string) (address, error) {
	a, err := splitAddress(strings.ToLower(typed.Trim(text)))
	if err != nil {
		return address{}, fmt.Errorf("invalid address %q: %w; write it like localhost:4433, [::1]:4433 or https://game.example", text, err)
	}
	return a, nil
}

func splitAddress(s string) (address, error) {
	if s != "" && strings.Trim(s, "0123456789") == "" {
		s = loopbackIP + ":" + s
	}
	u, err := parseURL(s)
	if err != nil {
		return address{}, err
	}
	a, port := address{host: u.Hostname()}, u.Port()
	switch u.Scheme {
	case "quic":
	case "https", "wss":
		port = cmp.Or(port, "443")
	case "http", "ws":
		if a.plain = isLoopback(a.host); a.plain {
			port = cmp.Or(port, "80")
		}
		port = cmp.Or(port, "443")
	default:
		return address{}, fmt.Errorf("unknown scheme %q", u.Scheme)
	}
	if strings.Contains(a.host, ":") && !strings.HasPrefix(u.Host, "[") {
		return address{}, errors.New("an IPv6 address needs brackets")
	}
	if port == "" {
		return address{}, errors.New("it has no port")
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil {
		return address{}, errors.New("the port is over 65535")
	}
	a.port = uint16(number)
	return a, nil
}

func parseURL(s string) (*url.URL, error) {
	if !strings.Contains(s, "://") {
		s = "quic://" + s
	}
	u, err := url.Parse(s)
	return u, errors.Unwrap(err) // without the scheme that was added above
}

// prefixOf returns the path under which a proxy serves our routes: what comes before /tactus
// in an address whose path ends so, escaped. Any other path is a page's, and means nothing.
func prefixOf(text string) string {
	u, err := parseURL(typed.Trim(text))
	if err != nil {
		return ""
	}
	dir, last := path.Split(strings.TrimRight(u.EscapedPath(), "/"))
	if !strings.EqualFold("/"+last, routesPath) {
		return ""
	}
	return strings.TrimRight(dir, "/")
}

func (a address) String() string {
	return net.JoinHostPort(a.host, strconv.Itoa(int(a.port)))
}

// literal replaces localhost with its address, so that no resolver can send it elsewhere.
func (a address) literal() address {
	if isLocalhost(a.host) {
		a.host = loopbackIP
	}
	return a
}

// isLocalhost reports whether host is a name that RFC 6761 reserves for loopback.
func isLocalhost(host string) bool {
	return strings.HasSuffix("."+strings.TrimSuffix(host, "."), ".localhost")
}

// isLoopback reports whether host is on loopback once it is made literal, as all that we bind or dial is.
func isLoopback(host string) bool { return typed.IsLoopback(address{host: host}.literal().host) }

// splitHost splits a Host header or a socket's address. The port may be empty.
func splitHost(hostPort string) (host, port string) {
	u := url.URL{Host: strings.ToLower(hostPort)}
	return u.Hostname(), u.Port()
}
