package sim

import (
	"log/slog"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/stats"
)

// Message delivers a message from another actor.
func (w *World) Message(from Address, m proto.Message) {
	w.receive(from, m)
	w.settle()
}

func (w *World) receive(from Address, m proto.Message) {
	name := proto.MessageName(m)
	receiver := w.receivers[name]
	if receiver == nil {
		w.config.Counters.Drop(stats.UnknownMessage, 1)
		w.report(slog.LevelWarn, "ignored a message of a type without a receiver: declare one with world.Receive",
			string(name), nil)
		return
	}
	w.sender = from
	err := try(func() error { return receiver(m) })
	w.sender = Address{}
	if err != nil {
		w.fail("a receiver failed", string(name), err)
	}
}

// Sender returns where the message being handled came from, or the zero address.
func (w *World) Sender() Address { return w.sender }

// Send sends another actor a copy of a message.
func (w *World) Send(to Address, m proto.Message) {
	mustExist(m)
	w.mustBeConstructed("sending a message")
	if to != (Address{}) {
		w.config.Send(to, proto.Clone(m))
	}
}
