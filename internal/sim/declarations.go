package sim

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/wire"
)

// Runner is world.Runner.
type Runner func(p *Player, packet protoreflect.MessageType, handle func() error) error

// Hooks are the game's optional callbacks.
type Hooks struct {
	Join       func(*Player) error
	Leave      func(*Player)
	ForcedStop func()
	Runner     Runner
}

// declarations are what the game's constructor registers. They do not change afterwards.
type declarations struct {
	declaring bool
	mistakes  []error

	hooks       Hooks
	beforeStart []func()
	beforeJoin  []func(*Player)
	handlers    map[wire.TypeID]handler
	receivers   map[protoreflect.FullName]func(proto.Message) error
	inputs      *Inputs
}

type handler struct {
	packet protoreflect.MessageType
	handle func(*Player, proto.Message) error
}

func (w *World) declare() error {
	w.handlers = map[wire.TypeID]handler{}
	w.receivers = map[protoreflect.FullName]func(proto.Message) error{}
	w.declaring = true
	err := try(func() error {
		if w.game = w.config.Kind.NewGame(w); w.game == nil {
			return errors.New("the constructor returned no game")
		}
		return nil
	})
	w.declaring = false
	return errors.Join(append(w.mistakes, err)...)
}

// Declare makes a declaration. An error from it fails the world's construction.
func (w *World) Declare(what string, declare func() error) {
	if !w.declaring {
		panic(fmt.Errorf("tactus: %s comes too late: move it into the game's constructor", what))
	}
	if err := declare(); err != nil {
		w.mistakes = append(w.mistakes, fmt.Errorf("%s: %w", what, err))
	}
}

// SetHook declares a hook. Set assigns it, and reports whether it was taken already.
func (w *World) SetHook(name string, set func(*Hooks) (taken bool)) {
	w.Declare(name, func() error {
		if set(&w.hooks) {
			return errors.New("it is called twice: do both things in one function")
		}
		return nil
	})
}

// Handle declares the handler of a type of packet.
func (w *World) Handle(packet protoreflect.MessageType, handle func(*Player, proto.Message) error) {
	name := packet.Descriptor().FullName()
	w.Declare(fmt.Sprintf("Handle for %s", name), func() error {
		id := wire.TypeOf(name)
		if other, ok := w.handlers[id]; ok {
			if otherName := other.packet.Descriptor().FullName(); otherName != name {
				return fmt.Errorf("its name has the same hash as %s: rename one of them", otherName)
			}
			return errors.New("the type has a handler already: remove one of the two")
		}
		w.handlers[id] = handler{packet, handle}
		return nil
	})
}

// Receive declares the receiver of a type of message.
func (w *World) Receive(name protoreflect.FullName, receive func(proto.Message) error) {
	w.Declare(fmt.Sprintf("Receive for %s", name), func() error {
		if w.receivers[name] != nil {
			return errors.New("the type has a receiver already: remove one of the two")
		}
		w.receivers[name] = receive
		return nil
	})
}

// BeforeStart adds a step that prepares state for the game's Start.
func (w *World) BeforeStart(prepare func()) { w.beforeStart = append(w.beforeStart, prepare) }

// BeforeJoin adds a step that prepares state for the game's join hook.
func (w *World) BeforeJoin(prepare func(*Player)) { w.beforeJoin = append(w.beforeJoin, prepare) }

// ForceStop runs the forced-stop hook. Unlike every other method, it may run beside a delivery.
func (w *World) ForceStop() {
	if w.hooks.ForcedStop == nil {
		return
	}
	err := try(func() error {
		w.hooks.ForcedStop()
		return nil
	})
	if err != nil {
		w.log.Error("the forced-stop hook failed", ErrorAttrs(err)...)
	}
}
