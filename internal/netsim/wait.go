package netsim

import (
	"sync"
	"time"
)

// Throughout this file, the zero time means never.

// waitUntil waits, with c.L held, for a broadcast or the given time.
// Unlike a wait for a mutex, this lets a synctest bubble's clock advance.
func waitUntil(c *sync.Cond, t time.Time) {
	if !t.IsZero() {
		timer := time.AfterFunc(time.Until(t), func() {
			c.L.Lock()
			defer c.L.Unlock()
			c.Broadcast()
		})
		defer timer.Stop()
	}
	c.Wait()
}

func reached(t time.Time) bool {
	return !t.IsZero() && !time.Now().Before(t)
}

func sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// later returns the later of two times, of which only the first may be unset.
func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// deadlines gives a socket its deadline methods.
type deadlines struct {
	changed     *sync.Cond // broadcast at anything that may end a wait on the socket
	read, write time.Time
}

func (d *deadlines) SetDeadline(t time.Time) error {
	_ = d.set(&d.read, t)
	return d.set(&d.write, t)
}

func (d *deadlines) SetReadDeadline(t time.Time) error  { return d.set(&d.read, t) }
func (d *deadlines) SetWriteDeadline(t time.Time) error { return d.set(&d.write, t) }

func (d *deadlines) set(deadline *time.Time, t time.Time) error {
	d.changed.L.Lock()
	defer d.changed.L.Unlock()
	*deadline = t
	d.changed.Broadcast()
	return nil
}
