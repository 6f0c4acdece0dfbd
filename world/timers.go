package world

import (
	"time"

	"google.golang.org/protobuf/proto"
)

// TimerID names a timer. It is never zero, and never used again in its world.
// It is a plain number, so that a protobuf field can hold one.
type TimerID = uint64

// After delivers a copy of a message to its receiver on the first later tick at
// which the delay has passed on the world's clock. Timers fire before Update, by
// deadline and then in the order of their creation.
func (w *World) After(delay time.Duration, message proto.Message) TimerID {
	return w.core().SetTimer(delay, 0, message)
}

// Every is [World.After], repeated without drift until cancelled, at most once in a tick.
func (w *World) Every(interval time.Duration, message proto.Message) TimerID {
	return w.core().SetTimer(interval, max(interval, 1), message)
}

// Cancel stops a timer, and reports whether it was still set. Zero names no timer.
func (w *World) Cancel(timer TimerID) bool { return w.core().CancelTimer(timer) }
