package actors

import (
	"log/slog"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

var errNobody = &session.Error{Code: session.UnknownWorld, Reason: "There is no such world or service"}

// postOffice is the directory's state as regards letters.
type postOffice struct {
	// waiters are goroutines that wait for the answer to the letter with an id.
	waiters map[string]chan<- *post.Letter
	serviceIndex
	topics
}

func newPostOffice() postOffice {
	return postOffice{
		waiters:      map[string]chan<- *post.Letter{},
		serviceIndex: serviceIndex{services: map[post.Address]*serviceHandle{}, started: map[quota]int{}},
		topics:       topics{subscribers: map[string]map[post.Address]bool{}, subscriptions: map[post.Address]map[string]bool{}},
	}
}

func (a *directoryActor) route(l *post.Letter) {
	to := post.AddressOf(l.GetTo())
	switch kind := l.GetKind(); {
	case (kind == post.Answer || kind == post.Opened) && a.waiters[l.GetId()] != nil:
		a.waiters[l.GetId()] <- l
		delete(a.waiters, l.GetId())
	case kind == post.Open:
		a.openFor(l)
	case kind == post.Subscribe:
		a.subscribe(to.Key, post.AddressOf(l.GetSubject()))
	case kind == post.Unsubscribe:
		a.unsubscribe(to.Key, post.AddressOf(l.GetSubject()))
	case kind == post.Plain && to.Kind == post.TopicKind:
		for subscriber := range a.subscribers[to.Key] {
			a.deliver(subscriber, l)
		}
	default:
		a.deliver(to, l)
	}
}

func (a *directoryActor) openFor(l *post.Letter) {
	w, refusal := a.open(l.GetTarget(), len(l.GetPlayers()), nil)
	reply := post.Reply(l, post.Opened, refusal)
	if w != nil {
		reply.Subject = w.address.Proto()
	}
	a.route(reply)
}

func (a *directoryActor) deliver(to post.Address, l *post.Letter) {
	kind, plain := a.node.serviceKind(to.Kind), l.GetKind() == post.Plain
	switch {
	case a.worlds[to] != nil:
		a.node.send(a.worlds[to].pid, l)
	case kind != nil && (l.GetKind() == post.Answer || l.GetKind() == post.Opened): // whoever waited has given up
	case kind != nil:
		if refusal := a.toService(kind, to.Key, &serviceLetter{letter: l}); refusal != nil && l.GetKind() == post.Question {
			a.route(post.Reply(l, post.Answer, refusal))
		}
	case plain && to.Kind == post.PlayerKind:
		if c := a.clients[to.Key]; c != nil {
			c.Send(wire.EncodedPacket(l.GetBody().MessageName(), 0, l.GetBody().GetValue()))
		}
	case plain && to.Kind == post.ActorKind && a.node.sendToActor(to.Key, l):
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
	case a.dormant[to], !isClosed(a.node.open), a.closed: // the store may have it, so its sender keeps trying
	case kind == post.Durable:
		a.route(post.Reply(l, post.Receipt, errNobody))
	case kind == post.Receipt:
		a.route(post.Reply(l, post.Release, nil))
	}
}
