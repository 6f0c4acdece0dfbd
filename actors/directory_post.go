package actors

import (
	"cmp"
	"log/slog"
	"strings"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// waiterMark comes before the node in the id of a letter whose answer a goroutine waits for.
const waiterMark = "@"

var errNobody = &session.Error{Code: session.UnknownWorld, Reason: "There is no such world or service"}

// postOffice is the directory's state as regards letters.
type postOffice struct {
	// waiters are goroutines that wait for the answer to the letter with an id.
	waiters  map[string]chan<- *post.Letter
	gates    map[post.Address]*gate
	openings map[string]*opening // by the transfer's id
	// clearing counts the gates on other nodes that this one has yet to open.
	clearing int
	serviceIndex
	topics
}

func newPostOffice() postOffice {
	return postOffice{
		waiters:      map[string]chan<- *post.Letter{},
		openings:     map[string]*opening{},
		gates:        map[post.Address]*gate{},
		serviceIndex: serviceIndex{services: map[post.Address]*serviceHandle{}, started: map[quota]int{}},
		topics: topics{
			subscribers: map[string]map[post.Address]bool{}, subscriptions: map[post.Address]map[string]bool{},
			departed: map[post.Address][]tenure{},
		},
	}
}

// takeLetter takes a letter from one of this node's actors.
func (a *directoryActor) takeLetter(l *post.Letter) {
	if l.GetKind() == post.Durable {
		a.forgetOpening(l.GetId())
	}
	a.inOrder(post.AddressOf(l.GetFrom()), a.Revision, func() { a.route(l) })
}

func (a *directoryActor) route(l *post.Letter) {
	to := post.AddressOf(l.GetTo())
	switch kind := l.GetKind(); {
	case (kind == post.Answer || kind == post.Opened) && strings.Contains(l.GetId(), waiterMark):
		a.toWaiter(l)
	case kind == post.Open:
		a.open(l)
	case kind == post.Subscribe, kind == post.Unsubscribe:
		a.deliver(post.AddressOf(l.GetSubject()), l)
	case kind == post.Plain && to.Kind == post.TopicKind:
		for _, m := range a.Members {
			if m.GetId() != a.Self {
				a.tell(m.GetId(), &meshpb.Envelope{Content: &meshpb.Envelope_Publish{Publish: l}})
			}
		}
		a.publish(l, a.Revision)
	default:
		a.deliver(to, l)
	}
}

func (a *directoryActor) toWaiter(l *post.Letter) {
	if _, node, _ := strings.Cut(l.GetId(), waiterMark); node != a.Self {
		a.forward(node, post.Address{}, l, a.Revision)
	} else if waiter := a.waiters[l.GetId()]; waiter != nil {
		waiter <- l
		delete(a.waiters, l.GetId())
	}
}

// deliver takes a letter to the node that has an address. A nil letter starts a service.
func (a *directoryActor) deliver(to post.Address, l *post.Letter) { a.relay(to, l, a.Revision) }

// relay is deliver for a letter that was first routed by an earlier revision.
func (a *directoryActor) relay(to post.Address, l *post.Letter, origin int64) {
	hand := func(node string) {
		switch {
		case node != "" && node != a.Self:
			a.forward(node, to, l, origin)
		case l.GetKind() == post.Release && post.AddressOf(l.GetFrom()) == post.Lot:
			a.releaseForLot(to, l)
		default:
			a.deliverHere(to, l)
		}
	}
	switch {
	case a.node.serviceKind(to.Kind) == nil:
		a.inOrder(to, origin, func() { hand(cmp.Or(a.whereIs(to), a.spokesman(to.Kind))) })
		return
	case l.GetKind() == post.Unsubscribe: // it starts no service, but keeps its place behind a subscription that does
		a.whenSettled(to, func(bool) { hand(a.whereIs(to)) })
		return
	}
	a.place(to, func(node string) {
		switch {
		case node != "":
			hand(node)
		case isSubscription(l):
			a.refuseSubscription(l.GetTo().GetKey(), to, "the cluster could not place the subscriber")
		case l.GetKind() == post.Question:
			a.route(post.Reply(l, post.Answer, errBusy))
			fallthrough
		default:
			a.node.counters.Drop(stats.MailboxFull, 1)
		}
	})
}

// spokesman returns a node that has a kind which this build lacks, or "". Only such a node can say that nobody is at an address.
func (a *directoryActor) spokesman(kind string) string {
	if hosts := a.hosts(kind); len(hosts) > 0 && kind != "" && kind != post.PlayerKind && a.index.Kind(kind) == nil {
		return hosts[0].GetId()
	}
	return ""
}

func (a *directoryActor) forward(node string, to post.Address, l *post.Letter, origin int64) {
	sent := a.tell(node, &meshpb.Envelope{Content: &meshpb.Envelope_Post{Post: &meshpb.Post{To: to.Proto(), Letter: l, Origin: origin}}})
	if !sent && isSubscription(l) {
		a.refuseSubscription(l.GetTo().GetKey(), to, "the subscriber's node cannot be reached")
	}
}

// takePost takes a letter from another node.
func (a *directoryActor) takePost(e *meshpb.Envelope) {
	switch to, l := post.AddressOf(e.GetPost().GetTo()), e.GetPost().GetLetter(); {
	case to == post.Address{}:
		a.toWaiter(l)
	case l.GetKind() != post.Durable || a.isFresh(e, l):
		a.relay(to, l, e.GetPost().GetOrigin())
	case a.whereIs(to) != "":
	case a.node.serviceKind(to.Kind) != nil:
		a.deliver(to, nil) // so that the repeat finds it
	case a.index.Kind(to.Kind) != nil:
		a.undeliverable(to, l)
	}
}

// isFresh reports whether a durable letter comes straight from its sender's node, with neither end
// moved since. Any other may have been overtaken by its release, and would take effect twice.
func (a *directoryActor) isFresh(e *meshpb.Envelope, l *post.Letter) bool {
	to := a.Owner(post.AddressOf(l.GetTo()))
	return a.isWithSender(post.AddressOf(l.GetFrom()), e) && to.Node == a.Self && to.Since <= e.GetRevision()
}

// releaseForLot lets every repeat of a parked letter arrive first, since those of its first sender
// take another way than the lot's release. If a node does not answer, the receipt is repeated.
func (a *directoryActor) releaseForLot(to post.Address, release *post.Letter) {
	a.flush(stragglerPatience, func(whole bool) {
		if whole && a.runs(to) && a.holds[to] == nil {
			a.deliverHere(to, release)
		}
	})
}

func (a *directoryActor) deliverHere(to post.Address, l *post.Letter) {
	service, kind := a.node.serviceKind(to.Kind), l.GetKind()
	switch {
	case kind == post.Subscribe:
		a.subscribe(l.GetTo().GetKey(), to)
	case kind == post.Unsubscribe:
		a.unsubscribe(l.GetTo().GetKey(), to)
	case service != nil:
		if refusal := a.toService(service, to.Key, &serviceLetter{letter: l}); refusal != nil && kind == post.Question {
			a.route(post.Reply(l, post.Answer, refusal))
		}
	case l == nil: // a kind of service that this build lacks
	case a.worlds[to] != nil:
		a.node.send(a.worlds[to].pid, l)
	case kind == post.Plain && to.Kind == post.PlayerKind:
		if c := a.clients[to.Key]; c != nil {
			c.Send(wire.EncodedPacket(l.GetBody().MessageName(), 0, l.GetBody().GetValue()))
		}
	case kind == post.Plain && to.Kind == post.ActorKind && a.node.sendToActor(to.Key, l):
	default:
		a.undeliverable(to, l)
	}
}

// undeliverable answers a letter in place of an actor that does not exist.
func (a *directoryActor) undeliverable(to post.Address, l *post.Letter) {
	switch kind := l.GetKind(); {
	case kind == post.Question:
		a.route(post.Reply(l, post.Answer, errNobody))
	case kind == post.Plain:
		a.node.counters.Drop(stats.NoReceiver, 1)
		a.node.report(slog.LevelWarn, "dropped a message to an address where nobody is", string(l.GetBody().MessageName()), nil,
			"from", post.AddressOf(l.GetFrom()).String(), "to", to.String())
	case a.mayBeStored(to), a.closed: // the store may have it, so its sender keeps trying
	case kind == post.Durable:
		a.route(post.Reply(l, post.Receipt, errNobody))
	case kind == post.Receipt && to == post.Lot: // without a store, nothing is parked
		a.route(post.Reply(l, post.Release, nil))
	case kind == post.Receipt:
		a.route(post.StrayReceipt(l))
	}
}
