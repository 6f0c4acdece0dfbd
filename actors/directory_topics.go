package actors

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/stats"
)

// A topic's name and the number of subscriptions are often of a client's choosing.
const (
	maxTopicName     = 512
	maxSubscriptions = 1024 // of one subscriber
)

// stragglerTime is how long a letter may be on its way between two nodes.
const stragglerTime = 5 * time.Second

// topics is the directory's state as regards the subscriptions of this node's actors. A topic exists while it has any.
type topics struct {
	subscribers   map[string]map[post.Address]bool // by topic
	subscriptions map[post.Address]map[string]bool // by subscriber
	// departed has when each subscriber that has moved away was here, while letters from then may still come.
	departed map[post.Address][]tenure
}

// tenure is the revisions from that at which a node got an address, to that at which the next one did.
type tenure struct{ from, until int64 }

// publish gives a letter to this node's subscribers. One that moves is served by exactly
// one node: that which had it at the revision that the publisher knew.
func (a *directoryActor) publish(l *post.Letter, revision int64) {
	covers := func(t tenure) bool { return t.from <= revision && revision < t.until }
	for subscriber := range a.subscribers[l.GetTo().GetKey()] {
		owner := a.Owner(subscriber)
		if owner.Node == "" || owner.Node == a.Self && owner.Since <= revision || slices.ContainsFunc(a.departed[subscriber], covers) {
			a.relay(subscriber, l, revision)
		}
	}
}

// noteDeparture keeps the subscriptions of one that has moved away for a little longer.
func (a *directoryActor) noteDeparture(subscriber post.Address, t tenure) {
	a.departed[subscriber] = append(a.departed[subscriber], t)
	a.after(stragglerTime, func() {
		if a.departed[subscriber] = a.departed[subscriber][1:]; len(a.departed[subscriber]) > 0 {
			return
		}
		if delete(a.departed, subscriber); !a.runs(subscriber) && a.Owner(subscriber).Node != a.Self { // or it is leaving again
			a.unsubscribeAll(subscriber)
		}
	})
}

// resubscribe gives one that has moved here the subscriptions that it brings.
func (a *directoryActor) resubscribe(subscriber post.Address, topics []string) {
	a.unsubscribeAll(subscriber)
	for _, topic := range topics {
		a.subscribe(topic, subscriber)
	}
}

// isSubscription reports whether a letter starts or ends one. No mailbox drops such a letter.
func isSubscription(l *post.Letter) bool {
	return l.GetKind() == post.Subscribe || l.GetKind() == post.Unsubscribe
}

func (a *directoryActor) subscribe(topic string, subscriber post.Address) {
	switch {
	case a.subscriptions[subscriber][topic]:
	case len(topic) > maxTopicName:
		a.refuseSubscription(topic, subscriber, fmt.Sprintf("a topic's name may have %d bytes", maxTopicName))
	case len(a.subscriptions[subscriber]) == maxSubscriptions:
		a.refuseSubscription(topic, subscriber, fmt.Sprintf("a subscriber may have %d subscriptions", maxSubscriptions))
	case a.track(subscriber):
		addTo(a.subscribers, topic, subscriber)
		addTo(a.subscriptions, subscriber, topic)
	case a.node.serviceKind(subscriber.Kind) != nil && !a.servicesClosed:
		a.refuseSubscription(topic, subscriber, "the subscriber's kind has MaxServices running")
	}
}

func (a *directoryActor) refuseSubscription(topic string, subscriber post.Address, cause string) {
	a.node.counters.Drop(stats.Subscription, 1)
	a.node.report(slog.LevelWarn, "ignored a subscription past its limits", "", nil,
		"topic", fmt.Sprintf("%.64s", topic), "subscriber", subscriber.String(), "cause", cause)
}

// track reports whether a subscriber exists. A service is given its actor, if there is room for that.
func (a *directoryActor) track(subscriber post.Address) bool {
	switch kind := a.node.serviceKind(subscriber.Kind); {
	case subscriber.Kind == post.PlayerKind:
		return a.clients[subscriber.Key] != nil
	case kind == nil:
		return subscriber.Kind == post.ActorKind || a.worlds[subscriber] != nil
	case a.services[subscriber] == nil && !a.servicesClosed && a.checkRoom(kind, subscriber, "") == nil:
		a.serviceAt(kind, subscriber, "")
	}
	return a.services[subscriber] != nil
}

func (a *directoryActor) unsubscribe(topic string, subscriber post.Address) {
	removeFrom(a.subscribers, topic, subscriber)
	removeFrom(a.subscriptions, subscriber, topic)
	if s := a.services[subscriber]; s != nil {
		a.retireService(&serviceIdle{service: s})
	}
}

func (a *directoryActor) unsubscribeAll(subscriber post.Address) {
	for topic := range a.subscriptions[subscriber] {
		a.unsubscribe(topic, subscriber)
	}
}

func addTo[K, M comparable](sets map[K]map[M]bool, key K, member M) {
	if sets[key] == nil {
		sets[key] = map[M]bool{}
	}
	sets[key][member] = true
}

// removeFrom keeps no empty set.
func removeFrom[K, M comparable](sets map[K]map[M]bool, key K, member M) {
	if delete(sets[key], member); len(sets[key]) == 0 {
		delete(sets, key)
	}
}
