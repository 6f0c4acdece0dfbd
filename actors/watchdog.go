package actors

import (
	"fmt"
	"log/slog"
	"runtime/pprof"
	"strings"
	"sync"
	"time"

	"github.com/tactus-go/tactus/internal/admin"
	"github.com/tactus-go/tactus/internal/stats"
)

const (
	// stuckAfter is how long a delivery may take, beyond a service's Timeout, before its actor counts as stuck.
	stuckAfter = 2 * time.Second
	// These mark an actor's goroutine in profiles.
	worldLabel   = "world"
	serviceLabel = "service"
)

// watchdog notices a delivery that does not end. It has no goroutine: a delivery
// sets its timer unless that is running, so a healthy actor seldom wakes it.
type watchdog struct {
	log         *slog.Logger
	stacks      *stacks
	label, name string        // of its actor's goroutine
	patience    time.Duration // besides stuckAfter

	mu       sync.Mutex
	timer    *time.Timer
	armed    bool
	in       string    // the delivery under way
	since    time.Time // zero between deliveries
	stuck    bool
	stack    string
	logged   bool
	throttle stats.Throttle
}

// watch notes that a delivery begins, and returns the time.
func (d *watchdog) watch(in string) time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.in, d.since = in, time.Now()
	if d.timer == nil {
		d.timer = time.AfterFunc(d.patience+stuckAfter, d.check)
	} else if !d.armed {
		d.timer.Reset(d.patience + stuckAfter)
	}
	d.armed = true
	return d.since
}

// renew gives the delivery under way its time afresh.
func (d *watchdog) renew() {
	d.release()
	d.watch(d.in) // only this goroutine writes it
}

// release notes that the delivery has ended.
func (d *watchdog) release() {
	d.mu.Lock()
	in, since, logged := d.in, d.since, d.logged
	d.since, d.stuck, d.stack, d.logged = time.Time{}, false, "", false
	d.mu.Unlock()
	if logged {
		d.log.Warn("a "+d.label+" that hung has recovered", "in", in, "after", time.Since(since).Round(time.Millisecond))
	}
}

func (d *watchdog) stop() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.timer != nil {
		d.timer.Stop()
	}
}

func (d *watchdog) check() {
	since, overdue := d.overdue()
	if !overdue {
		return
	}
	stack := d.stacks.of(d.label, d.name)

	d.mu.Lock()
	var count uint64
	in, due := d.in, false
	if d.since.Equal(since) { // else it ended while the stack was taken
		count, due = d.throttle.Occur(time.Now())
		d.stuck, d.stack, d.logged = true, stack, due
	}
	d.mu.Unlock()
	if due {
		d.log.Error("a "+d.label+" hangs", "in", in, "for", time.Since(since).Round(time.Millisecond), "count", count, "stack", stack)
	}
}

// overdue reports whether the delivery under way has had its time, and else looks again when it will have.
func (d *watchdog) overdue() (since time.Time, overdue bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	left := d.patience + stuckAfter - time.Since(d.since)
	if d.armed = !d.since.IsZero() && left > 0; d.armed {
		d.timer.Reset(left)
	}
	return d.since, !d.since.IsZero() && left <= 0
}

// finding returns nil unless the actor is stuck.
func (d *watchdog) finding() *admin.Stuck {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.stuck {
		return nil
	}
	return &admin.Stuck{In: d.in, Seconds: time.Since(d.since).Seconds(), Stack: d.stack}
}

// stacks finds an actor's stack in the goroutine profile. Unlike [runtime.Stack],
// that has each goroutine's labels, and lets the others run while it is taken.
type stacks struct {
	mu      sync.Mutex
	records map[string]string // by their labels; actors that stick together, as on one lock, share a profile
	taken   time.Time
}

func (s *stacks) of(label, name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.taken) > stuckAfter/4 {
		s.records, s.taken = profileActors(), time.Now()
	}
	var stack strings.Builder
	for line := range strings.Lines(s.records[fmt.Sprintf("{%q:%q}", label, name)]) {
		if call, ok := strings.CutPrefix(line, "#\t"); ok {
			_, call, _ = strings.Cut(call, "\t") // without its address
			function, place, _ := strings.Cut(strings.TrimSpace(call), "\t")
			function, _, _ = strings.Cut(function, "+0x")
			fmt.Fprintf(&stack, "%s\n\t%s\n", function, strings.TrimSpace(place))
		}
	}
	return stack.String()
}

// profileActors leaves out the goroutines that a world or a service has started, which inherit its label.
func profileActors() map[string]string {
	var text strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&text, 1) // a Builder never fails
	records := map[string]string{}
	for record := range strings.SplitSeq(text.String(), "\n\n") {
		if strings.Contains(record, "actors.(*worldActor).Receive") || strings.Contains(record, "actors.(*serviceActor).Receive") {
			_, rest, _ := strings.Cut(record, "# labels: ")
			labels, calls, _ := strings.Cut(rest, "\n")
			records[labels] += calls + "\n"
		}
	}
	return records
}
