package actors

import (
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/service"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

var (
	errBusy    = &session.Error{Code: session.Busy, Reason: "The server is too busy: try again"}
	errTooMany = &session.Error{Code: session.Busy, Reason: "You have asked for too many different things: try again later"}
)

// serviceIdle offers to stop, if the service has taken all that the directory sent it.
type serviceIdle struct {
	own
	service *serviceHandle
}

// serviceIndex is the directory's state as regards services.
type serviceIndex struct {
	services       map[post.Address]*serviceHandle
	started        map[quota]int
	servicesClosed bool
}

// quota names the services of a kind that one player has started or, without a player, all of them.
type quota struct{ kind, player string }

func (a *directoryActor) callService(call *serviceCall) {
	if refusal := a.toService(a.node.serviceKind(call.to.Kind), call.to.Key, call); refusal != nil {
		a.node.send(call.frame.client.pid, &serviceDone{call: call, result: wire.Result{Failure: refusal}})
	}
}

// toService queues a *serviceCall or a *serviceLetter for a service, which it starts if need be.
func (a *directoryActor) toService(kind *service.Kind, key string, message any) *session.Error {
	if a.servicesClosed {
		return errShutdown
	}
	address := post.Address{Kind: kind.Name, Key: key}
	player, restoring := "", false
	switch m := message.(type) {
	case *serviceCall:
		player = m.identity.ID
	case *serviceLetter:
		restoring = m.letter == nil
	}
	if refusal := a.checkRoom(kind, address, player); refusal != nil && !restoring {
		a.node.counters.Drop(stats.MailboxFull, 1)
		return refusal
	}
	s := a.serviceAt(kind, address, player)
	s.queued.Add(1)
	a.node.send(s.pid, message)
	return nil
}

func (a *directoryActor) checkRoom(kind *service.Kind, address post.Address, player string) *session.Error {
	switch s := a.services[address]; {
	case s != nil && s.queued.Load() >= int64(kind.MaxQueued), s == nil && a.started[quota{kind.Name, ""}] >= kind.MaxServices:
		return errBusy
	case s == nil && player != "" && a.started[quota{kind.Name, player}] >= kind.MaxPerPlayer:
		return errTooMany
	default:
		return nil
	}
}

// serviceAt returns a service's actor, which it spawns if need be, on the account of a player or of nobody.
func (a *directoryActor) serviceAt(kind *service.Kind, address post.Address, player string) *serviceHandle {
	s := a.services[address]
	if s == nil {
		s = a.node.spawnService(kind, address)
		a.services[address], s.starter = s, player
		a.countService(s, 1)
	}
	return s
}

// retireService removes a resting service. One with subscriptions stays, so that the limits bound those too.
func (a *directoryActor) retireService(m *serviceIdle) {
	if s := m.service; a.services[s.address] == s && s.queued.Load() == 0 && s.resting.Load() && a.subscriptions[s.address] == nil {
		delete(a.services, s.address)
		a.countService(s, -1)
		a.node.send(s.pid, retire{})
	}
}

func (a *directoryActor) countService(s *serviceHandle, change int) {
	add := func(q quota) {
		if a.started[q] += change; a.started[q] == 0 {
			delete(a.started, q)
		}
	}
	if add(quota{s.address.Kind, ""}); s.starter != "" {
		add(quota{s.address.Kind, s.starter})
	}
	a.node.counters.Services.Add(int64(change))
}
