package world

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/sim"
)

// Handle declares the handler for players' packets of type T, reliable or not.
// One player's reliable packets are handled in the order sent. The handler may
// keep the packet. Its error or panic is logged, and the player stays connected.
func Handle[T proto.Message](w *World, handler func(p *Player, packet T) error) {
	w.core().Handle(typeOf[T](), func(p *sim.Player, m proto.Message) error {
		return handler((*Player)(p), as[T](m))
	})
}

// Runner stands between every packet and its handler. Packet is nil if the type
// has no handler. The runner may call handle and return its error, return nil to
// drop the packet, or return [PutOff]. It must not keep handle.
type Runner func(p *Player, packet protoreflect.MessageType, handle func() error) error

// PutOff, returned by a [Runner], has the packet handled just before the next
// Update. The player's later reliable packets wait behind it.
var PutOff = sim.ErrPutOff //nolint:errname,revive,staticcheck // a verdict, like fs.SkipDir

// RunHandlersWith declares the world's [Runner].
func (w *World) RunHandlersWith(runner Runner) {
	w.core().SetHook("RunHandlersWith", func(h *sim.Hooks) bool {
		taken := h.Runner != nil
		h.Runner = func(p *sim.Player, packet protoreflect.MessageType, handle func() error) error {
			return runner((*Player)(p), packet, handle)
		}
		return taken
	})
}

func typeOf[T proto.Message]() protoreflect.MessageType {
	var zero T
	if any(zero) == nil {
		panic("tactus: the type must be that of one generated message, such as *pb.Move, and not an interface")
	}
	return zero.ProtoReflect().Type()
}

func newMessage[T proto.Message]() T { return as[T](typeOf[T]().New().Interface()) }

// as converts a message that is known to be a T.
func as[T proto.Message](m proto.Message) T {
	return m.(T) //nolint:errcheck,forcetypeassert // it was made from T's type
}
