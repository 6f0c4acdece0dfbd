package service

import (
	"fmt"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/session"
)

func TestByDefaultOnlyLoopbackAndProxiesCreateRecordsWithoutLimitAndIdleCreatorsAreForgotten(t *testing.T) {
	const tries = 7000
	for network, want := range map[string]int{"192.0.2.7/32": 6000, "2001:db8::/64": 6000, "127.0.0.1/32": tries, "::1/128": tries, "": tries} {
		synctest.Test(t, func(t *testing.T) {
			r, limits, allowed := new(RecordRate), &session.Limits{RecordRate: 60}, 0
			prefix, _ := netip.ParsePrefix(network)
			for guest := range tries {
				if r.Allow(limits, fmt.Sprint(guest), prefix) {
					allowed++
				}
			}
			time.Sleep(savedMinutes*time.Minute + time.Second)
			r.Allow(limits, "another", netip.Prefix{})
			if allowed != want || len(r.buckets) != 1 {
				t.Errorf("%q: %d records, want %d; %d creators are remembered, want 1", network, allowed, want, len(r.buckets))
			}
		})
	}
}
