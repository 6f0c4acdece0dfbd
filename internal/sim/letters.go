package sim

import (
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/storagepb"
)

// Letter delivers a letter from another actor.
func (w *World) Letter(l *post.Letter) {
	if w.recorder != nil {
		w.record(nil, &storagepb.Event{Delivery: &storagepb.Event_Letter{Letter: l}})
	}
	switch l.GetKind() {
	case post.Plain:
		w.receive(l)
	case post.Question:
		w.answer(l)
	case post.Answer:
		w.takeAnswer(l)
	case post.Durable:
		w.takeDurable(l)
	case post.Opened:
		w.takeOpened(l)
	case post.Receipt:
		w.takeReceipt(l)
	case post.Release:
		w.ledger.Forget(l)
	case post.Setback:
		w.ledger.NoteSetback(l)
	case post.Overdue:
		w.giveUp(l)
	default: // the rest are for the directory
	}
	w.settle()
}

// receive is consider for a letter whose sender hears nothing back.
func (w *World) receive(l *post.Letter) { _, _ = w.consider(l) }

func (w *World) answer(question *post.Letter) {
	before := w.ledger.Version()
	answer, err := w.consider(question)
	reply := post.Reply(question, post.Answer, fault.ForOthers(err))
	reply.Body = answer
	w.postAnswer(reply, before)
}

// postAnswer waits for a save if the ledger has changed since a version, as by a durable send.
func (w *World) postAnswer(answer *post.Letter, version uint64) {
	if w.ledger.Version() > version {
		w.postWhenSaved(answer)
	} else {
		w.config.Host.Post(answer)
	}
}

// consider gives a letter's body to its receiver, and logs an error that is no refusal.
func (w *World) consider(l *post.Letter) (answer *anypb.Any, err error) {
	if w.stage == ended && len(w.players) == 0 { // it is here only for its ledger
		return nil, errEnded
	}
	h, asked := w.handlers.Messages.For(l.GetBody()), l.GetKind() == post.Question
	if name := l.GetBody().MessageName(); h.Type == nil || asked && !h.Func.Answers {
		w.config.Counters.Drop(stats.UnknownMessage, 1)
		w.report(slog.LevelWarn, "ignored a message of a type without a receiver: declare one with world.Receive",
			string(name), nil)
		return nil, fault.Unhandled(name)
	}
	w.sender = post.SenderOf(l)
	before := w.ledger.Version()
	err = h.Call(l.GetBody(), func(m proto.Message) (err error) {
		if m, err = h.Func.Handle(m); err != nil || !h.Func.Answers {
			return err
		}
		if answer = post.Pack(m); !asked && w.sender.Kind == post.ActorKind { // a plain actor asks by sending
			w.postAnswer(&post.Letter{From: w.Address().Proto(), To: l.GetFrom(), Body: answer}, before)
		}
		return nil
	})
	w.sender = post.Address{}
	if err != nil && fault.Refusal(err) == nil {
		w.fail("a receiver failed", h.Name(), err)
	}
	return answer, err
}

// Sender returns where the message being handled came from, or the zero address.
func (w *World) Sender() post.Address { return w.sender }

// Send sends another actor a copy of a message.
func (w *World) Send(to post.Address, m proto.Message) {
	w.mustBeConstructed("sending a message")
	if l := w.censor.Letter(w.Address(), to, m); to != (post.Address{}) {
		w.config.Host.Post(l)
	}
}

// Ask sends a question, and returns the timer of its timeout.
func (w *World) Ask(to post.Address, question proto.Message, timeout time.Duration) uint64 {
	body := post.Pack(question)
	if w.handlers.Answers.For(body).Type == nil {
		panic(fmt.Errorf("tactus: nothing would take the answer to %s: declare that with world.OnAnswer", body.MessageName()))
	}
	id := w.setTimer(&timer{message: body, question: true}, timeout)
	w.config.Host.Post(&post.Letter{
		Kind: post.Question, From: w.Address().Proto(), To: to.Proto(), Body: body, Patience: int64(timeout),
		Id: w.ledger.Origin() + "?" + strconv.FormatUint(id, 10),
	})
	return id
}

func (w *World) takeAnswer(l *post.Letter) {
	id, _ := strconv.ParseUint(strings.TrimPrefix(l.GetId(), w.ledger.Origin()+"?"), 10, 64)
	if t := w.timers.byID[id]; t != nil && t.question {
		w.CancelTimer(id)
		w.answered(t.message, l)
	}
}

func (w *World) answered(question *anypb.Any, answer *post.Letter) {
	h := w.handlers.Answers.For(question)
	if err := h.Call(question, func(m proto.Message) error { return h.Func(m, answer) }); err != nil {
		w.fail("the handler of an answer failed", h.Name(), err)
	}
}

// Subscribe starts or ends the world's subscription to a topic.
func (w *World) Subscribe(topic string, on bool) {
	w.mustBeConstructed("subscribing")
	l := post.Subscription(topic, w.Address(), on)
	topic = l.GetTo().GetKey()
	if w.topics = slices.DeleteFunc(w.topics, func(t string) bool { return t == topic }); on {
		w.topics = append(w.topics, topic)
	}
	w.config.Host.Post(l)
}
