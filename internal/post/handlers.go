package post

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/shape"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// Handlers holds one handler for each type of message.
type Handlers[F any] map[wire.TypeID]Handler[F]

// Handler is a function with the type of message that it takes. Type is nil if there is none.
type Handler[F any] struct {
	Type protoreflect.MessageType
	Func F
}

// Name returns the full name of the handler's type, or "".
func (h Handler[F]) Name() string {
	if h.Type == nil {
		return ""
	}
	return string(h.Type.Descriptor().FullName())
}

// Call decodes a body as the handler's type, and gives it to a game's code, whose panic becomes an error.
func (h Handler[F]) Call(body *anypb.Any, call func(proto.Message) error) error {
	return fault.Try(func() error {
		m, err := Unpack(body, h.Type)
		if err != nil {
			return err
		}
		return call(m)
	})
}

// Misreads returns the refusal of a durable message that was written with another shape
// of the handler's type, and would be read with zeros in place of its values. Otherwise it returns nil. Parked may be nil.
func (h Handler[F]) Misreads(body *anypb.Any, parked *Parked) *session.Error {
	if h.Type == nil {
		return nil
	}
	if err := shape.CheckBody(h.Type.Descriptor(), body, parked.GetShape()); err != nil {
		return &session.Error{Code: session.Unhandled, Reason: "This build cannot read the message: " + err.Error()}
	}
	return nil
}

// Add adds a handler, or says why it cannot.
func (hs *Handlers[F]) Add(message protoreflect.MessageType, f F) error {
	added := Handler[F]{message, f}
	id := wire.TypeOf(message.Descriptor().FullName())
	switch other := (*hs)[id]; {
	case other.Name() == added.Name():
		return errors.New("the type has one already: remove one of the two")
	case other.Type != nil:
		return fmt.Errorf("its name has the same hash as %s: rename one of them", other.Name())
	case *hs == nil:
		*hs = Handlers[F]{}
	}
	(*hs)[id] = added
	return nil
}

// For returns the handler for a letter's body.
func (hs Handlers[F]) For(body *anypb.Any) Handler[F] {
	if h := hs[wire.TypeOf(body.MessageName())]; h.Name() == string(body.MessageName()) {
		return h
	}
	return Handler[F]{}
}
