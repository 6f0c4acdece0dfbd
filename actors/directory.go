package actors

import (
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
)

type (
	// inspect runs a function in the directory.
	inspect struct {
		own
		do func(*directoryActor)
	}
	// retire is the directory's last message to an actor, so nothing that it sent is lost.
	retire struct{ own }
)

// directoryActor knows which worlds, services and players exist and on which node, starts them, and routes letters.
//
// directory_placement.go has who is where, and directory_remote.go the messages between nodes.
// The other files have one kind of thing each.
type directoryActor struct {
	node   *Node
	closed bool // joins and logins have ended
	// arrivals counts the worlds and sessions that have begun here, or come here.
	arrivals int
	placement
	wires
	register
	atlas
	recovery
	postOffice
}

func newDirectory(n *Node) *directoryActor {
	return &directoryActor{
		node: n, placement: newPlacement(), wires: wires{requests: map[uint64]*request{}},
		register: register{clients: map[string]*client{}}, atlas: newAtlas(n.config),
		recovery: recovery{unsure: true}, postOffice: newPostOffice(),
	}
}

func (a *directoryActor) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *attach:
		a.attach(m)
	case *offer:
		a.offer(m.Offer)
	case *decline:
		a.decline(m.Offer)
	case *follow:
		a.follow(m)
	case *sessionIdle:
		a.retireSession(m)

	case *join:
		a.join(m)
	case *ruling:
		a.ruled(m)
	case *list:
		a.list(m.call)
	case *listed:
		a.listed(m)
	case *ended:
		a.ended(m)

	case *post.Letter:
		a.takeLetter(m)
	case *serviceCall:
		a.callService(m)
	case *serviceDone:
		a.serviceDone(m)
	case *serviceIdle:
		a.retireService(m)

	case *meshpb.Envelope:
		a.takeEnvelope(m)
	case *inspect:
		m.do(a)
	}
}

// after runs a function in the directory when some time has passed.
func (a *directoryActor) after(d time.Duration, do func()) *time.Timer {
	return time.AfterFunc(d, func() { a.node.later(func(*directoryActor) { do() }) })
}
