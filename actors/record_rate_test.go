package actors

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
			r, limits, allowed := new(recordRate), &session.Limits{RecordRate: 60}, 0
			for guest := range tries {
				if r.allow(limits, fmt.Sprint(guest), networkOf(network)) {
					allowed++
				}
			}
			time.Sleep(savedMinutes*time.Minute + time.Second)
			r.allow(limits, "another", netip.Prefix{})
			if allowed != want || len(r.buckets) != 1 {
				t.Errorf("%q: %d records, want %d; %d creators are remembered, want 1", network, allowed, want, len(r.buckets))
			}
		})
	}
}
