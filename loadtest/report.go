package loadtest

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Report is what the bots saw. It prints as a table, and marshals as JSON.
type Report struct {
	// Playing is how many of the Bots are connected and in a world now.
	Bots    int `json:"bots"`
	Playing int `json:"playing"`

	// Seconds is the time spent in [Test.Measure]. The fields from here to FrameLag cover only that.
	Seconds float64 `json:"seconds"`
	// TickHz is how fast the tick numbers of the bots' worlds advanced.
	TickHz float64 `json:"tickHz"`
	// These are per second of one client. Bytes are counted above the transport.
	SnapshotHz     float64 `json:"snapshotHz"`
	InputHz        float64 `json:"inputHz"`
	BytesInPerSec  float64 `json:"bytesInPerSec"`
	BytesOutPerSec float64 `json:"bytesOutPerSec"`
	// RTT is each client's smoothed round-trip time, read in every frame.
	RTT Timing `json:"rtt"`
	// SnapshotGap is the time between a client's snapshots, through outages and
	// travel too. Its Max includes a gap that has not ended.
	SnapshotGap Timing `json:"snapshotGap"`
	// InputDelay is the time from an input to the snapshot that acknowledges it.
	InputDelay Timing `json:"inputDelay"`
	// FrameLag is the time from when a frame is due until a loop's bots have all had it.
	// If it nears a frame's length, the bots' machine is overloaded, and the other figures suffer.
	FrameLag Timing `json:"frameLag"`

	// Timings holds "connect", "join", and the names given to [Bot.Record].
	Timings map[string]Timing `json:"timings"`
	// CloseReasons counts the bots that ended with a *session.Error, by its reason. Errors
	// counts other errors, panics, and calls of [Bot.Fail]. Each keeps 64 texts, and then "(other)".
	CloseReasons map[string]int `json:"closeReasons"`
	Errors       map[string]int `json:"errors"`
}

// Timing sums up many times, in milliseconds. The percentiles are within 1%.
type Timing struct {
	Count uint64  `json:"count"`
	P50   float64 `json:"p50Ms"`
	P90   float64 `json:"p90Ms"`
	P99   float64 `json:"p99Ms"`
	Max   float64 `json:"maxMs"`
}

// String returns the report as a table, in lines that each end with a newline.
func (r Report) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%d of %d bots playing, measured for %.1f s\n", r.Playing, r.Bots, r.Seconds)
	fmt.Fprintf(&out, "each, per second: %.1f ticks, %.1f snapshots, %.1f inputs, %.1f kB in, %.1f kB out\n\n",
		r.TickHz, r.SnapshotHz, r.InputHz, r.BytesInPerSec/1000, r.BytesOutPerSec/1000)

	width := len("snapshot gap")
	for name := range r.Timings {
		width = max(width, utf8.RuneCountInString(printable(name)))
	}
	fmt.Fprintf(&out, "%-*s %10s %9s %9s %9s %9s\n", width, "ms", "count", "p50", "p90", "p99", "max")
	row := func(name string, t Timing) {
		if t != (Timing{}) {
			fmt.Fprintf(&out, "%-*s %10d %9.2f %9.2f %9.2f %9.2f\n", width, printable(name), t.Count, t.P50, t.P90, t.P99, t.Max)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Timings)) {
		row(name, r.Timings[name])
	}
	row("rtt", r.RTT)
	row("snapshot gap", r.SnapshotGap)
	row("input delay", r.InputDelay)
	row("frame lag", r.FrameLag)

	list := func(what string, counts map[string]int) {
		for _, text := range slices.Sorted(maps.Keys(counts)) {
			fmt.Fprintf(&out, "%d %s: %s\n", counts[text], what, printable(text))
		}
	}
	list("closed", r.CloseReasons)
	list("failed", r.Errors)
	return out.String()
}

// summary is a progress line.
func (r Report) summary() string {
	return fmt.Sprintf("bots %d of %d, each: ping %.1f ms, %.0f snapshots/s, in %.1f kB/s; gap p99 %.0f ms, %d closed, %d errors",
		r.Playing, r.Bots, r.RTT.P50, r.SnapshotHz, r.BytesInPerSec/1000, r.SnapshotGap.P99, sum(r.CloseReasons), sum(r.Errors))
}

func sum(counts map[string]int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

// printable quotes a text, such as a server's reason, that would break a line or steer a terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}
