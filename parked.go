package tactus

import (
	"context"
	"errors"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/typed"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/world"
)

// ParkedMessage describes a durable message that could be neither delivered nor returned.
// It waits in the store, and holds up neither its sender nor its receiver.
type ParkedMessage struct {
	ID       string
	From, To world.Address
	// Type is the full name of the message's type.
	Type  string
	Since time.Time
	// Cause says what last went wrong.
	Cause string
	// Retrying says that the server goes on trying it, slowly. Otherwise it waits for an operator.
	Retrying bool
	// PartlyHandled says that a world's handler has failed on it. A world cannot undo a handler,
	// so look at what that has done before you send the message again, or return it.
	PartlyHandled bool
	// Carried says that it is what a transfer carried. It cannot be sent again.
	Carried bool
}

var errNoStore = errors.New("tactus: the server has no store, so it parks nothing")

// Parked returns the parked messages of the whole cluster in the order of their ids:
// those whose id follows after, and at most limit of them unless that is zero.
func (s *Server) Parked(ctx context.Context, after string, limit int) ([]ParkedMessage, error) {
	if err := within("the limit", limit, 0, 1<<30); err != nil {
		return nil, err
	}
	found, err := adminLot{s}.List(ctx, after, limit)
	var messages []ParkedMessage
	for _, p := range found {
		messages = append(messages, ParkedMessage{
			ID: p.GetId(), From: world.Address(post.AddressOf(p.GetFrom())), To: world.Address(post.AddressOf(p.GetTo())),
			Type: p.GetType(), Since: time.Unix(0, p.GetSince()), Cause: p.GetCause(),
			Retrying: p.GetStep() != post.AwaitOperator, PartlyHandled: p.GetPartly(), Carried: p.GetCarried(),
		})
	}
	return messages, err
}

// ReadParked returns a parked message. One of a type that this build lacks, or would misread, comes as an [*anypb.Any].
func (s *Server) ReadParked(ctx context.Context, id string) (proto.Message, error) {
	lot := adminLot{s}
	p, err := lot.Find(ctx, id)
	if err != nil {
		return nil, err
	}
	body, err := lot.Read(ctx, p)
	if err != nil {
		return nil, err
	}
	if message, err := post.ReadParked(body, p); err == nil {
		return message, nil
	}
	return body, nil
}

// ResendParked sends a parked message to its receiver again, now. It returns once the order is
// saved. The message stays parked until it has taken effect, which is still at most once from now on.
func (s *Server) ResendParked(ctx context.Context, id string) error {
	return s.order(ctx, id, post.Deliver)
}

// ReturnParked is [Server.ResendParked] towards the sender's OnBounce or OnTransferFailed. If an attempt to
// deliver the message is under way, its receiver must first confirm that this has had no effect.
func (s *Server) ReturnParked(ctx context.Context, id string) error {
	return s.order(ctx, id, post.Return)
}

// DiscardParked deletes a parked message for good. An attempt that is under way may still take effect.
func (s *Server) DiscardParked(ctx context.Context, id string) error {
	return s.order(ctx, id, post.AwaitOperator)
}

func (s *Server) order(ctx context.Context, id string, step storagepb.Step) error {
	if _, err := s.runningStore(); err != nil {
		return err
	}
	_, err := Ask[*emptypb.Empty](ctx, s, world.Address(post.Lot), &storagepb.Order{Id: parkedID(id), Step: step})
	return err
}

// parkedID takes an id as it may have been pasted.
func parkedID(text string) string { return strings.ToUpper(typed.Trim(text)) }

func (s *Server) runningStore() (store.Store, error) {
	switch node := s.node.Load(); {
	case node == nil:
		return nil, errNotRunning
	case node.Store() == nil:
		return nil, errNoStore
	default:
		return node.Store(), nil
	}
}
