package service

import (
	"context"
	"log/slog"
	"maps"
	"time"

	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// Packet handles a player's packet or request, of a type that is routed here.
func (s *Service) Packet(ctx context.Context, from session.Identity, packet wire.Packet) (result wire.Result) {
	h := s.declared.Packets[packet.Type]
	if h.Type == nil || packet.Request && !h.Func.Answers {
		return wire.Result{Failure: fault.Unhandled("that type of request")}
	}
	from.Attributes = maps.Clone(from.Attributes) // the player's world reads them too
	err := s.transact(func() error {
		m, err := decode(h.Type, packet.Payload)
		if err != nil {
			return err
		}
		if m, err = h.Func.Handle(ctx, from, m); err == nil && packet.Request {
			result = s.censor.Result(m)
		}
		return err
	}, nil)
	if err != nil {
		return wire.Result{Failure: s.refusal(h.Name(), err)}
	}
	return result
}

// Letter handles a letter from another actor.
func (s *Service) Letter(ctx context.Context, l *post.Letter) {
	s.handling = l
	defer func() { s.handling = nil }()
	kind := l.GetKind()
	if kind == post.Durable || kind == post.Receipt || kind == post.Release {
		if err := s.load(ctx); err != nil {
			s.fail("a service cannot take durable messages", "", err)
			return
		}
	}
	switch kind {
	case post.Plain:
		_, _ = s.receive(ctx, l, nil) // nobody waits to hear
	case post.Question:
		answer, refusal := s.receive(ctx, l, nil)
		reply := post.Reply(l, post.Answer, refusal)
		reply.Body = answer
		s.config.Host.Post(reply)
	case post.Durable:
		s.takeDurable(ctx, l)
	case post.Receipt:
		s.takeReceipt(ctx, l)
	case post.Release:
		s.ledger.Forget(l)
	default: // the rest are for worlds and the directory
	}
}

func (s *Service) receive(ctx context.Context, l *post.Letter, settle func(error)) (answer *anypb.Any, refusal *session.Error) {
	h, asked := s.declared.Messages.For(l.GetBody()), l.GetKind() == post.Question
	err := s.transact(func() error {
		if name := l.GetBody().MessageName(); h.Type == nil || asked && !h.Func.Answers {
			s.config.Counters.Drop(stats.UnknownMessage, 1)
			s.reporter.Report(time.Now(), slog.LevelWarn,
				"ignored a message of a type without a receiver: declare one with service.Receive", string(name), nil)
			return fault.Unhandled(name)
		}
		m, err := post.Unpack(l.GetBody(), h.Type)
		if err != nil {
			return err
		}
		if m, err = h.Func.Handle(ctx, m); err == nil && asked {
			answer = post.Pack(m)
		}
		return err
	}, settle)
	if err != nil {
		return nil, s.refusal(h.Name(), err)
	}
	return answer, nil
}

// takeDurable records a receipt only for a verdict. After any other failure the sender tries again.
func (s *Service) takeDurable(ctx context.Context, l *post.Letter) {
	if s.ledger.Seen(l) {
		return
	}
	_, _ = s.receive(ctx, l, func(err error) {
		switch refusal := fault.Refusal(err); {
		case err == nil, refusal != nil && (refusal.Code == session.Refused || refusal.Code == session.Unhandled):
			s.ledger.Record(l, refusal)
		case refusal != nil: // such as another service's Busy, which would go unlogged
			s.fail("a service's handler failed", string(l.GetBody().MessageName()), err)
		}
	})
}

// takeReceipt settles a durable letter. A refused one stays in the outbox until its bounce is handled.
func (s *Service) takeReceipt(ctx context.Context, receipt *post.Letter) {
	l, refusal := s.ledger.Waiting(receipt.GetId()), post.CauseOf(receipt.GetRefusal())
	h := s.declared.Bounces.For(l.GetBody())
	err := s.transact(func() error {
		if l == nil || refusal == nil {
			return nil
		}
		if h.Type == nil {
			s.reporter.Report(time.Now(), slog.LevelError, "a durable message was refused, and is lost: take it back with service.OnBounce",
				string(l.GetBody().MessageName()), refusal, "to", post.AddressOf(l.GetTo()).String())
			return nil
		}
		m, err := post.Unpack(l.GetBody(), h.Type)
		if err != nil {
			return err
		}
		return h.Func(ctx, m, refusal)
	}, func(err error) {
		if err == nil {
			s.ledger.Settle(receipt)
		}
	})
	if err != nil {
		s.fail("a service failed to take a receipt", h.Name(), err)
	}
}
