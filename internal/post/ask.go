package post

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/session"
)

// Asker sends a letter, and waits for its answer or its refusal.
type Asker func(context.Context, *Letter) (*Letter, error)

// Ask asks a question, and decodes the answer into a message.
func Ask(ctx context.Context, ask Asker, from, to Address, question, answer proto.Message) error {
	l := &Letter{Kind: Question, From: from.Proto(), To: to.Proto(), Body: Pack(question)}
	if deadline, bounded := ctx.Deadline(); bounded {
		l.Patience = int64(max(time.Until(deadline), 1))
	}
	reply, err := ask(ctx, l)
	if err != nil {
		return err
	}
	return ReadAnswer(reply, answer)
}

// ReadAnswer decodes an answer into a message, or returns its refusal.
func ReadAnswer(reply *Letter, answer proto.Message) error {
	if refusal := CauseOf(reply.GetRefusal()); refusal != nil {
		return refusal
	}
	if !reply.GetBody().MessageIs(answer) {
		return fmt.Errorf("the answer is a %s, not a %s", reply.GetBody().MessageName(), proto.MessageName(answer))
	}
	return reply.GetBody().UnmarshalTo(answer)
}

// OpenWorld asks the directory to find or start a world.
func OpenWorld(ctx context.Context, ask Asker, target session.Target) (Address, error) {
	if refusal := CheckLabels(target.Labels); refusal != nil {
		return Address{}, refusal
	}
	reply, err := ask(ctx, &Letter{Kind: Open, Target: TargetProto(target)})
	return AddressOf(reply.GetSubject()), err
}
