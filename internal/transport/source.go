package transport

import (
	"cmp"
	"math"
	"net/netip"

	"golang.org/x/time/rate"

	"github.com/tactus-go/tactus/session"
)

const (
	defaultMaxPerAddress  = 2048
	defaultConnectionRate = 100

	// addressShare divides the handshakes into what one address may hold.
	addressShare = 4
	// savedSeconds is how many seconds of its rate an address may use at once.
	savedSeconds = 10
)

// source is what one address holds and may hold.
type source struct {
	load

	limit    load
	arrivals *rate.Limiter
}

// networkOf returns what counts as one address. An IPv6 subscriber has at least a /64.
func networkOf(ip netip.Addr) netip.Prefix {
	prefix, _ := ip.Prefix(min(ip.BitLen(), 64)) // the length is valid
	return prefix
}

// newSource applies no defaults to loopback, where load tests come from.
func newSource(limits session.Limits, loopback bool) *source {
	s := &source{limit: load{math.MaxInt, math.MaxInt}, arrivals: rate.NewLimiter(rate.Inf, 0)}
	perSecond := limits.ConnectionRate
	if !loopback {
		s.limit = load{defaultMaxPerAddress, max(1, limits.MaxHandshakes/addressShare)}
		perSecond = cmp.Or(perSecond, defaultConnectionRate)
	}
	s.limit.connections = cmp.Or(limits.MaxConnectionsPerAddress, s.limit.connections)
	if perSecond > 0 {
		s.arrivals = rate.NewLimiter(rate.Limit(perSecond), perSecond*savedSeconds)
	}
	return s
}

// judge returns why the address may not have one more connection, or nil.
func (s *source) judge() *refusal {
	switch {
	case s.connections >= s.limit.connections:
		return addressFull
	case s.handshakes >= s.limit.handshakes:
		return handshakesFull
	case s.arrivals.Limit() != rate.Inf && s.arrivals.Tokens() < 1:
		return addressRate
	default:
		return nil
	}
}

// isIdle reports whether a new record would say the same.
func (s *source) isIdle() bool {
	return s.connections == 0 && s.arrivals.Tokens() >= float64(s.arrivals.Burst())
}
