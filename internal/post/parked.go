package post

import (
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/shape"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// Lot is the framework's own service, which keeps the durable messages that can be neither
// delivered nor returned. A sender hands one over by a durable letter with the same id.
var Lot = Address{Kind: "tactus.parked"}

// Parked is the state of a message in the lot.
type Parked = storagepb.Parked

// What is being tried with a parked message.
const (
	AwaitOperator = storagepb.Step_STEP_UNSPECIFIED
	Deliver       = storagepb.Step_STEP_DELIVER
	Return        = storagepb.Step_STEP_RETURN
)

// Failed is the code of a world's verdict on a letter whose handler failed. A world cannot undo a handler,
// so the message may have had part of its effect. No game or player is given this code.
const Failed session.Code = "failed"

const maxCause = 1000

// ErrRecalled is the verdict on an attempt that has been called back.
var ErrRecalled = &session.Error{Code: session.Refused, Reason: "The message was called back"}

// Failure describes an error for an operator.
func Failure(err error) *session.Error {
	return &session.Error{Code: Failed, Reason: wire.Text(fmt.Sprintf("%.*v", maxCause, err))}
}

// NewParked returns the state of a letter that has had no verdict.
func NewParked(l *Letter) *Parked {
	return &Parked{
		Id: l.GetId(), From: l.GetFrom(), To: l.GetTo(), Carried: len(l.GetPlayers()) > 0, Step: Deliver,
	}
}

// ReadParked decodes a parked message, unless this build lacks its type or would misread it.
func ReadParked(body *anypb.Any, p *Parked) (proto.Message, error) {
	m, err := body.UnmarshalNew()
	if err != nil {
		return nil, fmt.Errorf("this build cannot read %s: %w", body.MessageName(), err)
	}
	return m, shape.CheckBody(m.ProtoReflect().Descriptor(), body, p.GetShape())
}

// Judge takes the refusal of a parked message's attempt, and picks the next step.
func Judge(p *Parked, refusal *session.Error) {
	step, recalled := p.GetStep(), p.GetRecalled()
	p.Round, p.Recalled = p.GetRound()+1, false
	switch {
	case refusal.Code == Failed:
		p.Partly = true // for good: no later verdict undoes that part
		p.Step, p.Cause = AwaitOperator, handlerOf(step)+" failed, and may have had part of its effect: "+refusal.Reason
	case step == Deliver:
		p.Step, p.Refusal, p.Cause = Return, CauseProto(refusal), "it was refused: "+refusal.Reason
	case recalled:
		p.Step = Deliver
	default:
		p.Step = afterFailedReturn(p, refusal)
		p.Cause = fmt.Sprintf("it was refused (%s), and its sender cannot take it back (%s)", p.GetRefusal().GetReason(), refusal.Reason)
	}
}

// afterFailedReturn keeps trying an end that only lacks a handler, since another build may have one.
func afterFailedReturn(p *Parked, refusal *session.Error) storagepb.Step {
	switch {
	case p.GetRefusal().GetCode() == string(session.Unhandled) && !p.GetCarried():
		return Deliver
	case refusal.Code == session.Unhandled:
		return Return
	default:
		return AwaitOperator
	}
}

// WasTurnedAway reports whether a setback says only that the letter was not tried.
func WasTurnedAway(setback *Letter) bool { return setback.GetRefusal().GetCode() != string(Failed) }

// NoteSetback takes the cause of an attempt's failure, which was undone.
func NoteSetback(p *Parked, cause string) {
	p.SetBack, p.Cause = true, handlerOf(p.GetStep())+" failed: "+cause
}

func handlerOf(step storagepb.Step) string {
	if step == Return {
		return "taking it back"
	}
	return "its receiver"
}

// AttemptID returns the id of the attempt that has no verdict yet.
func AttemptID(p *Parked) string {
	if p.GetRound() == 0 {
		return p.GetId()
	}
	return p.GetId() + "+" + strconv.FormatUint(uint64(p.GetRound()), 10)
}

// MessageID returns the id of the message that a letter is an attempt at, or an answer to one.
func MessageID(l *Letter) string {
	id, _, _ := strings.Cut(l.GetId(), "+")
	return id
}

// StrayReceipt passes on a receipt that the letter's sender knows nothing of. It may have
// parked the letter, so only the lot can say that nobody will repeat it.
func StrayReceipt(receipt *Letter) *Letter {
	return &Letter{Kind: Receipt, From: receipt.GetFrom(), To: Lot.Proto(), Id: receipt.GetId(), Refusal: receipt.GetRefusal()}
}
