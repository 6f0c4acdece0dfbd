package actors

import (
	"context"
	"fmt"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/directory"
	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
)

// maxLetters is how many letters may wait for the directory.
const maxLetters = 1 << 16

// directoryActor knows which worlds, services and players exist and on which node, starts them, and routes letters.
type directoryActor struct {
	*shell
	directory *directory.Directory
}

func (a *directoryActor) Receive(ctx actor.Context) { a.step(a.directory, ctx.Message()) }

// waiter is the inbox of a goroutine that waits for one event.
type waiter chan event.Event

func (w waiter) post(e event.Event) { w <- e }

// await gives the directory a question, whose asker it sets, and waits for the answer.
func (n *Node) await(ctx context.Context, question event.Event, asker **event.Actor) (event.Event, error) {
	answers := make(waiter, 1)
	*asker = &event.Actor{Shell: answers}
	n.send(n.Directory, question)
	select {
	case answer := <-answers:
		return answer, nil
	case <-n.serving.Done():
		return nil, event.ErrShutdown
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// ask returns a reply, which may be a refusal, unless ctx or the node ends first.
func (n *Node) ask(ctx context.Context, a *event.Ask) (*meshpb.Reply, error) {
	answer, err := n.await(ctx, a, &a.From)
	if err != nil {
		n.send(n.Directory, event.Withdraw{Ask: a})
		return nil, err
	}
	return answer.(event.Answer).Reply, nil
}

// order waits until a stage is done. The report has an error if ctx or the node ends first.
func (n *Node) order(ctx context.Context, o directory.Order) (report directory.Report, done bool) {
	answer, err := n.await(ctx, &o, &o.From)
	if err != nil {
		return directory.Report{Err: fmt.Errorf("wait for the cluster: %w", err)}, false
	}
	return answer.(directory.Report), true
}

// survey returns an empty report after Close.
func (n *Node) survey() directory.Report {
	report, _ := n.order(context.Background(), directory.Order{Stage: directory.Survey})
	return report
}
