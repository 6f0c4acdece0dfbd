package stats

import (
	"slices"
	"testing"
	"time"
)

func TestAFaultOnEveryTickIsLoggedEveryFiveSeconds(t *testing.T) {
	var throttle Throttle
	var logged []uint64
	for tick := range 16 * 60 {
		count, due := throttle.Occur(time.Unix(1e9, 0).Add(time.Duration(tick) * time.Second / 60))
		if due {
			logged = append(logged, count)
		}
	}
	if want := []uint64{1, 301, 601, 901}; !slices.Equal(logged, want) {
		t.Errorf("logged %v, want %v", logged, want)
	}
}
