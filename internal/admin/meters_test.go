package admin_test

import (
	"net/http"
	"regexp"
	"testing"
	"time"
)

func TestMetersKeepTheirNamesAndBuckets(t *testing.T) {
	f := newFake("")
	town := f.meters.Kind("town")
	town.Ticked(16*time.Millisecond, 17*time.Millisecond)
	town.RoundTrip(time.Minute)
	town.Sent(900, 7, 2)
	f.meters.Handled("town", "game.Chat", 10*time.Microsecond)

	page := f.expect(t, http.StatusOK, "GET /metrics").Body.String()
	expectText(t, page,
		`tactus_tick_duration_seconds_bucket{kind="town",le="0.008"} 0`, `tactus_tick_duration_seconds_bucket{kind="town",le="0.016"} 1`,
		`tactus_tick_lateness_seconds_bucket{kind="town",le="0.016"} 0`, `tactus_rtt_seconds_sum{kind="town"} 60`,
		`tactus_handler_duration_seconds_bucket{kind="town",packet="game.Chat",le="1e-05"} 1`,
		`tactus_snapshot_bytes_total{kind="town"} 900`, `tactus_snapshot_datagrams_total{kind="town"} 9`,
		`tactus_lost_snapshot_datagrams_total{kind="town"} 2`)
	var bounds string
	for _, match := range regexp.MustCompile(`tactus_rtt_seconds_bucket.*le="(.*)"`).FindAllStringSubmatch(page, -1) {
		bounds += " " + match[1]
	}
	if want := " 1e-05 5e-05 0.0001 0.00025 0.0005 0.001 0.002 0.004 0.008 0.016 0.033 0.05 0.1 0.15 0.25 0.5 1 5 +Inf"; bounds != want {
		t.Errorf("the buckets are%s, want%s", bounds, want)
	}
}

func TestWarmMetersDoNotAllocate(t *testing.T) {
	meters := newFake("").meters
	town := meters.Kind("town")
	allocations := testing.AllocsPerRun(100, func() {
		town.Ticked(time.Millisecond, 0)
		town.RoundTrip(time.Millisecond)
		town.Sent(900, 7, 2)
		meters.Handled("town", "game.Chat", time.Millisecond)
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
