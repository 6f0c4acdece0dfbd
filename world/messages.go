package world

import (
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/sim"
)

// Address is the stable name of an actor. A world's is its kind and its key.
type Address struct{ Kind, Key string }

// String returns the address as "kind/key".
func (a Address) String() string { return sim.Address(a).String() }

// Actor returns the address of a plain Proto.Actor actor in the server's actor
// system, given the Id of its PID.
func Actor(id string) Address { return Address{Kind: sim.ActorKind, Key: id} }

// Receive declares the receiver for messages of type T from timers and other
// actors. No client can reach it. Its error or panic is logged.
func Receive[T proto.Message](w *World, receiver func(message T) error) {
	w.core().Receive(typeOf[T]().Descriptor().FullName(), func(m proto.Message) error { return receiver(as[T](m)) })
}

// Send sends another actor a copy of a message, at most once. Sending to the zero address does nothing.
func (w *World) Send(to Address, message proto.Message) { w.core().Send(sim.Address(to), message) }

// Sender returns, in a receiver, the address to answer to. It is zero if the sender gave none.
func (w *World) Sender() Address { return Address(w.core().Sender()) }

// TimerID names a timer. It is never zero, and never used again in its world.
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

// Cancel stops a timer, and reports whether it was still set.
func (w *World) Cancel(timer TimerID) bool { return w.core().CancelTimer(timer) }
