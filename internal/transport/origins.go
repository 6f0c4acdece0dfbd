package transport

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// origin is where a page came from. As a pattern, its host may begin with "*.".
type origin struct{ scheme, host, port string }

func parseOrigin(s string) (origin, bool) {
	s = strings.TrimSuffix(strings.ToLower(s), "/")
	u, err := url.Parse(s)
	if err != nil || u.Hostname() == "" || s != u.Scheme+"://"+u.Host {
		return origin{}, false
	}
	return origin{u.Scheme, u.Hostname(), cmp.Or(u.Port(), defaultPort(u.Scheme))}, true
}

func defaultPort(scheme string) string {
	if scheme == "http" {
		return "80"
	}
	return "443"
}

func (o origin) matches(pattern origin) bool {
	suffix, wild := strings.CutPrefix(pattern.host, "*")
	return o.scheme == pattern.scheme && o.port == pattern.port &&
		(o.host == pattern.host || wild && strings.HasSuffix(o.host, suffix))
}

// isHostOf reports whether the page came from the host and port that r is addressed to.
func (o origin) isHostOf(r *http.Request) bool {
	host, port := splitHost(r.Host)
	scheme := "https"
	if r.TLS == nil {
		scheme = o.scheme // a proxy may have ended TLS
	}
	// A page on localhost is told to use the literal address.
	sameHost := o.host == host || o.host == "localhost" && isLoopback(host)
	return sameHost && o.port == cmp.Or(port, defaultPort(scheme))
}

// originPolicy decides which pages may connect.
type originPolicy struct {
	any      bool
	loopback bool
	patterns []origin
}

func newOriginPolicy(entries []string, development bool) (originPolicy, error) {
	p := originPolicy{loopback: development}
	for _, entry := range entries {
		entry = strings.TrimSpace(entry)
		pattern, ok := parseOrigin(entry)
		name := strings.TrimPrefix(pattern.host, "*.")
		switch {
		case entry == "*":
			p.any = true
		case !ok || name == "" || strings.ContainsAny(name, "*,"):
			return p, fmt.Errorf(`Config.Origins: %q is not an origin; write it like "https://game.example", "https://*.example.com" or "*"`, entry)
		case strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }):
			return p, fmt.Errorf("Config.Origins: write %q in its xn-- form, as browsers send it", entry)
		default:
			p.patterns = append(p.patterns, pattern)
		}
	}
	return p, nil
}

func (p originPolicy) allows(r *http.Request) bool {
	header := r.Header.Get("Origin")
	if header == "" || p.any { // only browsers send it
		return true
	}
	o, ok := parseOrigin(header)
	return ok && (o.isHostOf(r) || p.loopback && isLoopback(o.host) || slices.ContainsFunc(p.patterns, o.matches))
}
