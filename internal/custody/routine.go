package custody

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// maxRoutine is how many saves that nobody waits for are with the store at once, and so ahead of any other.
	maxRoutine = 64
	// routineGap is the time for which they gather, so that they share commits and leave the store idle in between.
	routineGap = 25 * time.Millisecond
)

// routine is the line of the saves that nobody waits for.
type routine struct {
	turns *semaphore.Weighted

	mu   sync.Mutex
	next time.Time // when those that have gathered go
}

// Yield comes before a save that nobody waits for, and lets all others go first. Ending
// ctx ends the wait, as when somebody begins to wait after all. Done must follow the save.
func (r *routine) Yield(ctx context.Context) (done func()) {
	if r.turns.TryAcquire(1) {
		r.gather(ctx)
	} else if r.turns.Acquire(ctx, 1) != nil {
		return func() {}
	}
	return func() { r.turns.Release(1) }
}

func (r *routine) gather(ctx context.Context) {
	r.mu.Lock()
	now := time.Now()
	if now.After(r.next) {
		r.next = now.Add(max(r.next.Add(routineGap).Sub(now), 0))
	}
	wait := r.next.Sub(now)
	r.mu.Unlock()
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
}
