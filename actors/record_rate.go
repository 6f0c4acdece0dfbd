package actors

import (
	"cmp"
	"maps"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/session"
)

const (
	// defaultAddressRecords is Limits.RecordRatePerAddress, except for loopback.
	defaultAddressRecords = 600
	// savedMinutes is how many minutes of its rate a player or an address may use at once.
	savedMinutes = 10
)

var errTooManyRecords = &session.Error{Code: session.Busy, Reason: "Too many new things have been created from here: try again later"}

// recordRate limits how fast players' packets fill the empty records of a node's services. Any goroutine may use it.
type recordRate struct {
	mu      sync.Mutex
	buckets map[creator]*rate.Limiter
	swept   time.Time
}

// creator is either a player or an address.
type creator struct {
	player  string
	network netip.Prefix
}

// allow counts a record against both a player and its address, or against neither.
func (r *recordRate) allow(limits *session.Limits, player string, network netip.Prefix) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.swept) > time.Minute {
		r.swept = time.Now()
		maps.DeleteFunc(r.buckets, func(_ creator, b *rate.Limiter) bool { return b.Tokens() >= float64(b.Burst()) })
	}
	rates := map[creator]int{{player: player}: limits.RecordRate}
	if network.IsValid() && (limits.RecordRatePerAddress > 0 || !network.Addr().IsLoopback()) {
		rates[creator{network: network}] = cmp.Or(limits.RecordRatePerAddress, defaultAddressRecords)
	}
	for c := range rates {
		if b := r.buckets[c]; b != nil && b.Tokens() < 1 {
			return false
		}
	}
	if r.buckets == nil {
		r.buckets = map[creator]*rate.Limiter{}
	}
	for c, perMinute := range rates {
		if r.buckets[c] == nil {
			r.buckets[c] = rate.NewLimiter(rate.Limit(perMinute)/60, perMinute*savedMinutes)
		}
		r.buckets[c].Allow()
	}
	return true
}

// MayFill is part of [service.Host].
func (a *serviceActor) MayFill() error {
	if a.caller == nil || a.node.records.allow(&a.node.config.Limits, a.caller.identity.ID, a.caller.network) {
		return nil
	}
	a.node.counters.Drop(stats.RecordRate, 1)
	return errTooManyRecords
}

// networkOf is the inverse of [netip.Prefix.String], also for the zero value.
func networkOf(text string) netip.Prefix {
	network, _ := netip.ParsePrefix(text)
	return network
}
