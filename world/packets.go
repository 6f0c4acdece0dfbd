package world

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
)

// Handle declares the handler for players' packets of type T, reliable or not.
// One player's reliable packets are handled in the order sent. The handler may
// keep the packet. Its error or panic is logged, and the player stays connected;
// an error from [Refuse] is told to the player instead.
func Handle[T proto.Message](w *World, handler func(p *Player, packet T) error) {
	declare[T](w, "Handle", handler == nil, &w.core().Handlers().Packets, sim.PacketHandler{
		Handle: func(p *sim.Player, m proto.Message) (proto.Message, error) {
			return nil, handler((*Player)(p), post.As[T](m))
		},
	})
}

// HandleRequest is [Handle] for packets whose sender waits for an answer.
func HandleRequest[T, Answer proto.Message](w *World, handler func(p *Player, request T) (Answer, error)) {
	declare[T](w, "HandleRequest", handler == nil, &w.core().Handlers().Packets, sim.PacketHandler{
		Handle: func(p *sim.Player, m proto.Message) (proto.Message, error) {
			return handler((*Player)(p), post.As[T](m))
		},
		Answers: true,
	})
}

// AllowSpectators declares that the handler of T takes spectators' packets too. Any
// other packet from a spectator is refused, and reaches no handler and no [Runner].
func AllowSpectators[T proto.Message](w *World) { w.core().AllowSpectators(post.TypeOf[T]()) }

// Runner stands between every packet and its handler. Packet is nil if the type
// has no handler. The runner may call handle and return its error, return nil to
// drop the packet, or return [ErrPutOff]. It must not keep handle.
type Runner func(p *Player, packet protoreflect.MessageType, handle func() error) error

// ErrPutOff is what a [Runner] returns to have a packet handled just before the next
// Update. The player's later reliable packets wait behind it.
var ErrPutOff = sim.ErrPutOff

// RunHandlersWith declares the world's [Runner].
func (w *World) RunHandlersWith(runner Runner) {
	h := w.core().Hooks()
	w.hook("RunHandlersWith", runner == nil, h.Runner != nil, func() {
		h.Runner = func(p *sim.Player, packet protoreflect.MessageType, handle func() error) error {
			return runner((*Player)(p), packet, handle)
		}
	})
}

// declare adds a handler for messages of type T.
func declare[T proto.Message, F any](w *World, what string, isNil bool, handlers *post.Handlers[F], handler F) {
	message := post.TypeOf[T]()
	w.core().Declare(fmt.Sprintf("%s for %s", what, message.Descriptor().FullName()), func() error {
		if isNil {
			return errNilFunction
		}
		return handlers.Add(message, handler)
	})
}

func newMessage[T proto.Message]() T { return post.As[T](post.TypeOf[T]().New().Interface()) }
