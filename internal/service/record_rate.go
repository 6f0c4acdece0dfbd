package service

import (
	"cmp"
	"maps"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tactus-go/tactus/session"
)

const (
	// defaultAddressRecords is Limits.RecordRatePerAddress, except for loopback.
	defaultAddressRecords = 600
	// savedMinutes is how many minutes of its rate a player or an address may use at once.
	savedMinutes = 10
)

// ErrTooManyRecords refuses a record past the rate.
var ErrTooManyRecords = &session.Error{Code: session.Busy, Reason: "Too many new things have been created from here: try again later"}

// RecordRate limits how fast players' packets fill the empty records of a node's services. Any goroutine may use it.
type RecordRate struct {
	mu      sync.Mutex
	buckets map[creator]*rate.Limiter
	swept   time.Time
}

// creator is either a player or an address.
type creator struct {
	player  string
	network netip.Prefix
}

// Allow counts a record against both a player and its address, or against neither.
func (r *RecordRate) Allow(limits *session.Limits, player string, network netip.Prefix) bool {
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
