package service

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/shape"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
)

const (
	// A parked message is tried when the lot starts, since a new build is the likely remedy,
	// and otherwise after pauses that double from the first to the longest.
	firstParkedPause, longestParkedPause = 10 * time.Second, 5 * time.Minute
	// The lot makes a round of attempts in each interval, up to a number and a size.
	roundInterval                = time.Second
	roundAttempts, roundBodySize = 256, 16 << 20
)

// Lot returns the kind of [post.Lot].
func Lot() *Kind {
	return &Kind{
		Name: post.Lot.Kind, Declare: declareLot, Timeout: patience.Store, IdleTimeout: 2 * roundInterval, MaxQueued: 4096, MaxServices: 1,
	}
}

// lot keeps parked messages as rows, and tries them again. It repeats an attempt until that has a
// verdict, as a ledger would, and is the only one to release the receipt of a message that it has.
type lot struct {
	*Service
	spaces map[string]*space // by the message's id; nil until the rows have been read
	timing bool              // the timer of the next round is set
}

// space is a parked message without its body.
type space struct {
	*post.Parked
	due   time.Time
	pause time.Duration
}

func declareLot(s *Service) {
	l := &lot{Service: s}
	d := &s.declared
	d.Start, d.Stop, d.Mail = l.start, l.stop, l.take
	d.Standing = func() bool { return l.spaces == nil || len(l.spaces) > 0 }
	_ = d.Messages.Add(post.TypeOf[*emptypb.Empty](), MessageHandler{Handle: l.round}) // the types differ
	_ = d.Messages.Add(post.TypeOf[*storagepb.Order](), MessageHandler{Handle: l.obey, Answers: true})
}

func (l *lot) start(ctx context.Context) error {
	if err := l.load(ctx); err != nil {
		return err
	}
	all, err := ListParked(ctx, l.config.Store, "", 0)
	if err != nil {
		return err
	}
	l.spaces = map[string]*space{}
	for _, p := range all {
		l.spaces[p.GetId()] = &space{Parked: p}
	}
	l.changed()
	return nil
}

func (l *lot) stop(context.Context) error {
	l.config.Counters.Parked.Store(0) // another node may count them next
	return nil
}

// changed follows a change in the number of messages.
func (l *lot) changed() {
	l.afterSave = append(l.afterSave, func() { l.config.Counters.Parked.Store(int64(len(l.spaces))) })
	l.setTimer()
}

// setTimer looks no further ahead than a new message's first pause, so that the timer need never be brought forward.
func (l *lot) setTimer() {
	if l.timing || len(l.spaces) == 0 {
		return
	}
	delay := firstParkedPause
	for _, s := range l.spaces {
		if s.GetStep() != post.AwaitOperator {
			delay = min(delay, time.Until(s.due))
		}
	}
	l.timing = true
	l.After(max(delay, roundInterval), new(emptypb.Empty))
}

// take takes a message that its sender hands over, or the answer to an attempt.
func (l *lot) take(ctx context.Context, letter *post.Letter) error {
	s := l.spaces[post.MessageID(letter)]
	current := s != nil && s.GetStep() != post.AwaitOperator && letter.GetId() == post.AttemptID(s.Parked) &&
		post.AddressOf(letter.GetFrom()) != post.Lot
	switch letter.GetKind() {
	case post.Durable:
		l.admit(letter)
	case post.Setback:
		if current && post.WasTurnedAway(letter) { // at random, or the same few would always come first
			s.due, s.pause = time.Now().Add(firstParkedPause+rand.N(firstParkedPause)), s.pause/2
		} else if current {
			post.NoteSetback(s.Parked, letter.GetRefusal().GetReason())
			l.write(s)
		}
	default:
		l.postAfterSave(post.Reply(letter, post.Release, nil))
		if current {
			l.judge(ctx, s, post.CauseOf(letter.GetRefusal()))
		} else {
			l.ledger.WantSave() // a successor may have parked it since
		}
	}
	return nil
}

func (l *lot) admit(letter *post.Letter) {
	switch {
	case l.ledger.Seen(letter):
	case letter.GetParked() == nil:
		l.ledger.Record(letter, fault.Unhandled(letter.GetBody().MessageName()))
	default:
		s := &space{Parked: proto.CloneOf(letter.GetParked())}
		s.Since, s.Type = time.Now().UnixNano(), string(letter.GetBody().MessageName()) // a migration may have converted it
		s.Shape = shape.OfBody(letter.GetBody())
		s.postpone()
		l.spaces[s.GetId()] = s
		l.put = append(l.put, store.Row{Key: bodyRow + s.GetId(), Value: letter.GetBody().GetValue()})
		l.write(s)
		l.ledger.Record(letter, nil)
		l.changed()
		l.announce(s)
	}
}

func (l *lot) judge(ctx context.Context, s *space, refusal *session.Error) {
	if refusal == nil {
		l.remove(s, map[storagepb.Step]string{post.Deliver: "delivered", post.Return: "returned"}[s.GetStep()])
		return
	}
	mayFollow := s.GetStep() == post.Deliver || s.GetRecalled() // or two refusals would chase each other
	post.Judge(s.Parked, refusal)
	l.write(s)
	switch {
	case s.GetStep() == post.AwaitOperator:
		l.announce(s)
	case mayFollow:
		l.attempt(ctx, s)
	}
}

// round tries the messages that are due.
func (l *lot) round(ctx context.Context, _ proto.Message) (proto.Message, error) {
	l.timing = false
	defer l.setTimer()
	attempts, size, now := 0, 0, time.Now()
	for _, s := range l.spaces {
		if attempts == roundAttempts || size >= roundBodySize || ctx.Err() != nil {
			break
		}
		if s.GetStep() != post.AwaitOperator && !now.Before(s.due) {
			s.postpone()
			attempts, size = attempts+1, size+l.attempt(ctx, s)
		}
	}
	return nil, nil
}

func (s *space) postpone() {
	s.pause = min(max(2*s.pause, firstParkedPause), longestParkedPause)
	s.due = time.Now().Add(s.pause)
}

// attempt sends a message on its step, and returns its size. Like any repeat, it waits for a save.
func (l *lot) attempt(ctx context.Context, s *space) int {
	body, err := ParkedBody(ctx, l.config.Store, s.Parked)
	if err != nil {
		l.fail("a parked message cannot be read", "", err)
		return 0
	}
	to := s.GetTo()
	if s.GetStep() == post.Return {
		to = s.GetFrom()
	}
	l.ledger.WantSave()
	l.postAfterSave(&post.Letter{
		Kind: post.Durable, From: post.Lot.Proto(), To: to, Id: post.AttemptID(s.Parked), Body: body, Parked: proto.CloneOf(s.Parked),
	})
	return len(body.GetValue())
}

// obey carries out an operator's order.
func (l *lot) obey(ctx context.Context, m proto.Message) (proto.Message, error) {
	order := post.As[*storagepb.Order](m)
	s, step := l.spaces[order.GetId()], order.GetStep()
	switch {
	case s == nil:
		return nil, notParked(order.GetId())
	case step == post.AwaitOperator:
		l.remove(s, "discarded")
		return new(emptypb.Empty), nil
	case s.GetFrom() == nil:
		return nil, &session.Error{Code: session.Refused, Reason: "That message is damaged, and can only be discarded"}
	case step == post.Deliver && s.GetCarried():
		return nil, &session.Error{Code: session.Refused, Reason: "What a transfer carried cannot go without its players: return it, or discard it"}
	case step == s.GetStep() && s.GetRecalled():
		return nil, &session.Error{Code: session.Busy, Reason: "An earlier order for that message is still under way"}
	case s.GetStep() == post.AwaitOperator:
		s.Step = step
	case step != s.GetStep(): // the attempt under way may yet take effect, unless its receiver refuses it
		s.Recalled = true
	}
	if s.GetRefusal() == nil {
		s.Refusal = post.CauseProto(post.ErrRecalled)
	}
	s.pause = 0
	s.postpone()
	l.write(s)
	l.attempt(ctx, s)
	return new(emptypb.Empty), nil
}

func notParked(id string) error {
	return &session.Error{Code: session.Refused, Reason: fmt.Sprintf("No parked message has the id %.64q", id)}
}

func (l *lot) write(s *space) {
	l.put = append(l.put, store.Row{Key: parkedRow + s.GetId(), Value: post.Pack(s.Parked).GetValue()})
}

func (l *lot) remove(s *space, how string) {
	delete(l.spaces, s.GetId())
	l.dropped = append(l.dropped, parkedRow+s.GetId(), bodyRow+s.GetId())
	l.changed()
	l.logAfterSave(slog.LevelInfo, "a parked message was "+how, s)
}

func (l *lot) announce(s *space) {
	if s.GetStep() == post.AwaitOperator {
		l.logAfterSave(slog.LevelError, "a durable message is parked, and waits for an operator", s, "cause", s.GetCause())
	} else {
		l.logAfterSave(slog.LevelWarn, "a durable message is parked, and will be tried again slowly", s, "cause", s.GetCause())
	}
}

// logAfterSave is not throttled: each line has cost a write to the store.
func (l *lot) logAfterSave(level slog.Level, message string, s *space, attrs ...any) {
	log := stats.Unsampled(l.config.Log).With(
		"id", s.GetId(), "type", s.GetType(), "from", post.AddressOf(s.GetFrom()).String(), "to", post.AddressOf(s.GetTo()).String())
	l.afterSave = append(l.afterSave, func() { log.Log(context.Background(), level, message, attrs...) })
}
