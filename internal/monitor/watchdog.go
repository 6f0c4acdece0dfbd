package monitor

import (
	"context"
	"log/slog"
	"runtime/pprof"
	"sync"
	"time"

	"github.com/tactus-go/tactus/internal/admin"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/stats"
)

const (
	// These mark an actor's goroutine in profiles.
	worldLabel   = "world"
	serviceLabel = "service"
)

// watchdog notices a delivery that does not end. It has no goroutine: a delivery
// sets its timer unless that is running, so a healthy actor seldom wakes it.
type watchdog struct {
	log        *slog.Logger
	stacks     *stacks
	sort, name string          // of its actor: "world" or "service", and the address
	labels     context.Context // marks the actor's goroutine with them
	allowed    time.Duration   // for a delivery
	onStuck    func(bool)      // if set, is told of each change

	mu       sync.Mutex
	timer    *time.Timer
	armed    bool
	in       string    // the delivery under way
	since    time.Time // zero between deliveries
	stuck    bool
	trace    string // its stack, once it is stuck
	logged   bool
	throttle stats.Throttle
}

func (d *watchdog) init(stacks *stacks, log *slog.Logger, sort string, address post.Address, timeout time.Duration) {
	d.stacks, d.sort, d.name, d.allowed = stacks, sort, address.String(), timeout+patience.Stuck
	d.log, d.labels = log.With(sort, d.name), pprof.WithLabels(context.Background(), pprof.Labels(sort, d.name))
}

// label marks the goroutine, which has inherited the labels of whichever actor woke this one.
func (d *watchdog) label() { pprof.SetGoroutineLabels(d.labels) }

func (d *watchdog) stack() string { return d.stacks.of(d.sort, d.name) }

// watch notes that a delivery begins, and returns the time.
func (d *watchdog) watch(in string) time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.in, d.since = in, time.Now()
	if d.timer == nil {
		d.timer = time.AfterFunc(d.allowed, d.check)
	} else if !d.armed {
		d.timer.Reset(d.allowed)
	}
	d.armed = true
	return d.since
}

// release notes that the delivery has ended.
func (d *watchdog) release() {
	d.mu.Lock()
	in, since, logged := d.in, d.since, d.logged
	d.since, d.trace, d.logged = time.Time{}, "", false
	d.setStuck(false)
	d.mu.Unlock()
	if logged {
		d.log.Warn("a "+d.sort+" that hung has recovered", "in", in, "after", time.Since(since).Round(time.Millisecond))
	}
}

func (d *watchdog) setStuck(stuck bool) {
	if d.stuck != stuck && d.onStuck != nil {
		d.onStuck(stuck)
	}
	d.stuck = stuck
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
	stack := d.stack()

	d.mu.Lock()
	var count uint64
	in, due := d.in, false
	if d.since.Equal(since) { // else it ended while the stack was taken
		count, due = d.throttle.Occur(time.Now())
		d.trace, d.logged = stack, due
		d.setStuck(true)
	}
	d.mu.Unlock()
	if due {
		d.log.Error("a "+d.sort+" hangs", "in", in, "for", time.Since(since).Round(time.Millisecond), "count", count, "stack", stack)
	}
}

// overdue reports whether the delivery under way has had its time, and else looks again when it will have.
func (d *watchdog) overdue() (since time.Time, overdue bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	left := d.allowed - time.Since(d.since)
	if d.armed = !d.since.IsZero() && left > 0; d.armed {
		d.timer.Reset(left)
	}
	return d.since, !d.since.IsZero() && left <= 0
}

func (d *watchdog) isStuck() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.stuck
}

// finding returns nil unless the actor is stuck.
func (d *watchdog) finding() *admin.Stuck {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.stuck {
		return nil
	}
	return &admin.Stuck{In: d.in, Seconds: time.Since(d.since).Seconds(), Stack: d.trace}
}
