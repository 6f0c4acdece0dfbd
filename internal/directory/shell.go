package directory

import (
	"time"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/service"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/storagepb"
)

// The directory's tasks. Others are an [event.Hook], an [event.Permit], and an envelope with Hooks or Touch, which is to be answered.
type (
	// StartSession gives an actor its mailbox at once, as StartWorld and StartService do.
	StartSession struct{ Actor *event.Actor }
	// StartWorld has the arguments of host.New.
	StartWorld struct {
		Actor   *event.Actor
		Config  sim.Config
		Offered *storagepb.Checkpoint
	}
	// StartService has the service's kind.
	StartService struct {
		Actor *event.Actor
		Kind  *service.Kind
	}
	// Tell sends another node an envelope. It may come back Undelivered, or be lost.
	Tell struct {
		Node     string
		Envelope *meshpb.Envelope
	}
	// TellActor gives a plain actor a letter's body. It may come back Undelivered.
	TellActor struct {
		ID     string
		Letter *post.Letter
	}
	// Commit repeats a change to the registry until its outcome is known or, if that is set, its patience ends. Committed follows.
	Commit struct {
		Address  post.Address // zero for the node's own record
		Txn      mesh.Txn
		Patience time.Duration
	}
	// CheckStay leaves the cluster unless the registry confirms the stay. A node that is cut off
	// from the registry would never hear that it has none, and would keep its clients from the worlds' new nodes.
	CheckStay struct{}
	// Sweep lists the store's active records, and waits for a store that is away. Swept follows.
	Sweep struct{}
	// Poll lists the store's records that are due. Polled follows.
	Poll struct {
		Until time.Time
		Limit int
	}
	// Draining says whether the node takes no new work.
	Draining bool
)

// What the shell tells the directory, besides the envelopes of other nodes.
type (
	// Changes is from [mesh.Node.OnChanges].
	Changes struct {
		Revision int64
		Changes  []mesh.Change
	}
	// Reach is from [mesh.Node.OnReach].
	Reach struct{ Unreachable []string }
	// Overloaded says whether the node lacks processor time.
	Overloaded bool
	// Lost says that the node's stay has ended.
	Lost struct{}
	// Committed ends a Commit.
	Committed struct {
		Address post.Address
		Err     error
	}
	// Swept ends a Sweep.
	Swept struct {
		Records []string
		Err     error
	}
	// Polled ends a Poll.
	Polled struct {
		Poll
		Records []string
		Err     error
	}
	// Undelivered has a Tell or a TellActor.
	Undelivered struct{ Task event.Event }
	// Stuck says whether a service's delivery is past its time.
	Stuck struct {
		Service *event.Actor
		Stuck   bool
	}
)

// Awaited reports whether an event goes ahead of the others in the directory's mailbox. So a
// registry that answers at once keeps the order of all that is sent, also to different addresses.
func Awaited(e event.Event) bool {
	switch e.(type) {
	case Changes, Committed:
		return true
	default:
		return false
	}
}

// MayDrop reports whether a full mailbox may drop an event: a letter, unless that starts or ends a subscription.
func MayDrop(e event.Event) bool {
	switch e := e.(type) {
	case *post.Letter:
		return !isSubscription(e)
	case *meshpb.Envelope:
		return e.GetPost() != nil && !isSubscription(e.GetPost().GetLetter()) || e.GetPublish() != nil
	default:
		return false
	}
}
