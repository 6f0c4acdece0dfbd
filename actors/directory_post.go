package actors

import (
	"log/slog"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/service"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

var errBusy = &session.Error{Code: session.Busy, Reason: "The server is too busy: try again"}

// serviceIdle offers to stop, if the service has taken all that the directory sent it.
type serviceIdle struct {
	own
	service *serviceHandle
}

// postOffice is the directory's state as regards letters.
type postOffice struct {
	services       map[post.Address]*serviceHandle
	servicesClosed bool
	// waiters are goroutines that wait for the answer to the letter with an id.
	waiters       map[string]chan<- *post.Letter
	subscribers   map[string]map[post.Address]bool // by topic
	subscriptions map[post.Address]map[string]bool // by subscriber
}

func newPostOffice() postOffice {
	return postOffice{
		services: map[post.Address]*serviceHandle{}, waiters: map[string]chan<- *post.Letter{},
		subscribers: map[string]map[post.Address]bool{}, subscriptions: map[post.Address]map[string]bool{},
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
	case kind == post.Subscribe || kind == post.Unsubscribe:
		a.subscribe(to.Key, post.AddressOf(l.GetSubject()), kind == post.Subscribe)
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
	refusal := refuse(session.UnknownWorld, "There is no world or service %.200q", to.String())
	switch kind := l.GetKind(); {
	case kind == post.Question:
		a.route(post.Reply(l, post.Answer, refusal))
	case kind == post.Plain:
		a.node.counters.Drop(stats.NoReceiver, 1)
		a.node.report(slog.LevelWarn, "dropped a message to an address where nobody is", string(l.GetBody().MessageName()), nil,
			"from", post.AddressOf(l.GetFrom()).String(), "to", to.String())
	case a.dormant[to]: // its sender keeps trying
	case kind == post.Durable:
		a.route(post.Reply(l, post.Receipt, refusal))
	case kind == post.Receipt:
		a.route(post.Reply(l, post.Release, nil))
	}
}

func (a *directoryActor) callService(call *serviceCall) {
	if refusal := a.toService(a.node.serviceKind(call.to.Kind), call.to.Key, call); refusal != nil {
		a.node.send(call.frame.client.pid, &serviceDone{call: call, result: wire.Result{Failure: refusal}})
	}
}

// toService queues a message for a service, which it starts if need be.
func (a *directoryActor) toService(kind *service.Kind, key string, message any) *session.Error {
	address := post.Address{Kind: kind.Name, Key: key}
	s := a.services[address]
	switch {
	case a.servicesClosed:
		return errShutdown
	case s == nil:
		s = a.node.spawnService(kind, key)
		a.services[address] = s
		a.node.counters.Services.Add(1)
	case s.queued.Load() >= int64(kind.MaxQueued):
		a.node.counters.Drop(stats.MailboxFull, 1)
		return errBusy
	}
	s.queued.Add(1)
	a.node.send(s.pid, message)
	return nil
}

func (a *directoryActor) retireService(m *serviceIdle) {
	if s := m.service; a.services[s.address] == s && s.queued.Load() == 0 && s.resting.Load() {
		delete(a.services, s.address)
		a.node.counters.Services.Add(-1)
		a.node.send(s.pid, retire{})
	}
}

func (a *directoryActor) subscribe(topic string, subscriber post.Address, on bool) {
	absent := subscriber.Kind == post.PlayerKind && a.clients[subscriber.Key] == nil
	set(a.subscribers, topic, subscriber, on && !absent)
	set(a.subscriptions, subscriber, topic, on && !absent)
}

func (a *directoryActor) unsubscribeAll(subscriber post.Address) {
	for topic := range a.subscriptions[subscriber] {
		a.subscribe(topic, subscriber, false)
	}
}

// set adds a member to one of several sets, or removes it, and keeps no empty set.
func set[K, M comparable](sets map[K]map[M]bool, key K, member M, on bool) {
	if on && sets[key] == nil {
		sets[key] = map[M]bool{}
	}
	if on {
		sets[key][member] = true
	} else if delete(sets[key], member); len(sets[key]) == 0 {
		delete(sets, key)
	}
}
