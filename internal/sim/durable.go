package sim

import (
	"errors"
	"log/slog"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/session"
)

var errEnded = &session.Error{Code: session.WorldEnded, Reason: "The world has ended"}

// Ledger returns the world's durable letters, for its actor to save and send.
func (w *World) Ledger() *post.Ledger { return w.ledger }

// SendDurable puts a copy of a message in the outbox.
func (w *World) SendDurable(to post.Address, m proto.Message) {
	w.mustBeConstructed("sending a message")
	post.MustKeepLedger(to)
	if !w.config.Kind.Saved {
		panic(errors.New("tactus: SendDurable needs a saved world: set tactus.Config.Store, and not world.Config.Unsaved"))
	}
	w.ledger.Send(w.censor.Letter(w.Address(), to, m))
}

func (w *World) takeDurable(l *post.Letter) {
	switch {
	case w.ledger.Seen(l), w.stage == suspended: // the sender will repeat it after the restore
	case w.stage == ended:
		w.ledger.Record(l, errEnded)
	case len(l.GetPlayers()) > 0:
		w.ledger.Record(l, w.arrive(l))
	default:
		_, refusal := w.consider(l)
		if refusal == fault.ErrInternal { // the receiver may have had its effect, so the sender must not undo its own
			refusal = nil
		}
		w.ledger.Record(l, refusal)
	}
}

func (w *World) takeReceipt(receipt *post.Letter) {
	l, refusal := w.ledger.Settle(receipt), post.CauseOf(receipt.GetRefusal())
	switch {
	case l == nil:
	case len(l.GetPlayers()) > 0:
		w.endTransfer(l, refusal)
	case refusal != nil:
		w.bounce(l, refusal)
	}
}

func (w *World) bounce(l *post.Letter, refusal *session.Error) {
	h := w.handlers.Bounces.For(l.GetBody())
	if h.Type == nil {
		w.report(slog.LevelError, "a durable message was refused, and is lost: take it back with world.OnBounce",
			string(l.GetBody().MessageName()), refusal, "to", post.AddressOf(l.GetTo()).String())
		return
	}
	w.sender = post.AddressOf(l.GetTo())
	err := h.Call(l.GetBody(), func(m proto.Message) error { return h.Func(m, refusal) })
	if w.sender = (post.Address{}); err != nil {
		w.fail("the handler of a bounced message failed", h.Name(), err)
	}
}
