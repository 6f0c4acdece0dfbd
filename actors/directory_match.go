package actors

import (
	"log/slog"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

const (
	// maxJoinAttempts is how many worlds a join may find full or stopping before it is refused.
	maxJoinAttempts = 4
	maxListed       = 200
	// promiseTime is how long seats count as taken for a transfer that has yet to reach its world.
	promiseTime = 5 * time.Second
)

var errTooLate = &session.Error{Code: session.WorldEnded, Reason: "The world ended before you could join it"}

type (
	// join goes from a session to the directory, and on to a world, which may send it back.
	join struct {
		own
		presence
		identity session.Identity
		target   *storagepb.Target
		spectate bool

		matched  bool             // its world was picked by a listing, which may be out of date
		setbacks []*session.Error // from the worlds that it found full or stopping
	}
	list struct {
		own
		call *serviceCall
	}
)

// matches reports whether a world is open to matchmaking and has all the labels.
func matches(listing sim.Listing, labels map[string]string) bool {
	for name, value := range labels {
		if listing.Labels[name] != value {
			return false
		}
	}
	return !listing.Private
}

// public returns the running worlds that match.
func (s *shelf) public(labels map[string]string) (found []*worldHandle) {
	for _, w := range s.worlds {
		if !w.stopping && matches(w.listing, labels) {
			found = append(found, w)
		}
	}
	return found
}

// taken returns how many of a world's seats have a player, or one on the way.
func (w *worldHandle) taken(now time.Time) int {
	w.promised = slices.DeleteFunc(w.promised, now.After)
	return w.listing.Players + w.joining + len(w.promised)
}

func unknownKind(kind string) *session.Error {
	return refuse(session.UnknownWorld, "Unknown kind of world %.64q", kind)
}

// seats returns how many the join takes.
func (j *join) seats() int {
	if j.spectate {
		return 0
	}
	return 1
}

func (a *directoryActor) join(j *join) {
	if len(j.setbacks) == maxJoinAttempts {
		a.node.send(j.client.pid, &joined{refusal: j.setbacks[maxJoinAttempts-1]})
		return
	}
	w, refusal := a.open(j.target, j.seats(), j)
	if refusal != nil {
		a.node.send(j.client.pid, &joined{refusal: refusal})
		return
	}
	a.node.send(w.pid, j)
}

// open finds or starts a world, and counts so many of its seats as taken. It is for a client's join or, with nil, for the server.
func (a *directoryActor) open(target *storagepb.Target, seats int, j *join) (*worldHandle, *session.Error) {
	w, refusal := a.pick(target, seats, j)
	switch {
	case refusal != nil:
	case j != nil:
		w.joining += seats
	default:
		now := time.Now()
		w.promised = append(slices.DeleteFunc(w.promised, now.After), slices.Repeat([]time.Time{now.Add(promiseTime)}, seats)...)
	}
	return w, refusal
}

func (a *directoryActor) pick(target *storagepb.Target, seats int, j *join) (*worldHandle, *session.Error) {
	s := a.shelfOf(target.GetKind())
	switch {
	case a.closed:
		return nil, errShutdown
	case s == nil:
		return nil, unknownKind(target.GetKind())
	case target.GetKey() != "":
		w := a.worlds[post.Address{Kind: s.kind.Name, Key: strings.ToLower(trim(target.GetKey()))}]
		if w == nil || w.stopping {
			return nil, refuse(session.UnknownWorld, "There is no %q world %.64q", s.kind.Name, target.GetKey())
		}
		return w, nil
	}
	var found []*worldHandle
	if !target.GetNew() && !target.GetPrivate() {
		found = s.public(target.GetLabels())
	}
	spectate, now := j != nil && j.spectate, time.Now()
	i := slices.IndexFunc(found, func(w *worldHandle) bool {
		if spectate {
			return w.listing.Spectators < s.kind.MaxSpectators
		}
		return w.taken(now)+seats <= s.kind.Capacity
	})
	if j != nil {
		j.matched = i >= 0
	}
	switch {
	case i >= 0:
		return found[i], nil
	case spectate && len(found) > 0:
		return nil, refuse(session.WorldFull, "No %q world has room for another spectator", s.kind.Name)
	case spectate:
		return nil, refuse(session.UnknownWorld, "There is no %q world to watch", s.kind.Name)
	default:
		return a.create(s, target, seats, j)
	}
}

func (a *directoryActor) create(s *shelf, target *storagepb.Target, seats int, j *join) (*worldHandle, *session.Error) {
	if refusal := a.checkCreation(s, target, seats, j); refusal != nil {
		return nil, refusal
	}
	w := a.start(s, sim.Config{Key: a.newKey(s), Target: target}, false)
	if j != nil && !isPlain(target) {
		w.creator = j.identity.ID
	}
	return w, nil
}

// isPlain reports whether a world started for a target is like any other of its kind.
func isPlain(t *storagepb.Target) bool {
	return !t.GetNew() && !t.GetPrivate() && len(t.GetLabels()) == 0 && t.GetParams() == nil
}

func (a *directoryActor) checkCreation(s *shelf, target *storagepb.Target, seats int, j *join) *session.Error {
	running, created := 0, 0
	for _, w := range a.worlds {
		if !w.stopping && w.address.Kind == s.kind.Name {
			running++
		}
		if !w.stopping && j != nil && w.creator == j.identity.ID {
			created++
		}
	}
	switch limit := a.node.config.Limits.MaxWorlds; {
	case post.CheckLabels(target.GetLabels()) != nil:
		return post.CheckLabels(target.GetLabels())
	case seats > s.kind.Capacity:
		return refuse(session.WorldFull, "A %q world holds only %d players", s.kind.Name, s.kind.Capacity)
	case running >= s.kind.MaxWorlds, j != nil && s.kind.ServerCreated && isPlain(target) && len(s.public(nil)) > 0:
		return refuse(session.WorldFull, "Every %q world is full", s.kind.Name)
	case j == nil:
		return nil
	case s.kind.ServerCreated, s.kind.AllowCreate == nil && !isPlain(target):
		return refuse(session.Refused, "The server does not let clients create such a %q world", s.kind.Name)
	case created >= limit && !isPlain(target):
		return refuse(session.OverLimit, "You have created %d worlds that are still running, which is the limit", limit)
	case s.kind.AllowCreate == nil:
		return nil
	}
	err := fault.Try(func() error {
		asked, err := post.TargetOf(target)
		if err != nil {
			return refuse(session.Refused, "The world's parameters cannot be read")
		}
		return s.kind.AllowCreate(j.identity, asked)
	})
	if refusal := fault.Refusal(err); err == nil || refusal != nil {
		return refusal
	}
	a.node.report(slog.LevelError, "AllowCreate failed", s.kind.Name, err)
	return fault.ErrInternal
}

func (a *directoryActor) list(call *serviceCall) {
	request, done := call.frame.control.GetList(), &serviceDone{call: call}
	defer a.node.send(call.frame.client.pid, done)
	s := a.shelfOf(request.GetKind())
	if s == nil {
		done.result.Failure = unknownKind(request.GetKind())
		return
	}
	found, reply := s.public(request.GetLabels()), new(wirepb.WorldList)
	for _, w := range found[:min(len(found), maxListed)] {
		reply.Worlds = append(reply.Worlds, &wirepb.ListedWorld{
			Kind: w.address.Kind, Key: w.address.Key, Labels: w.listing.Labels,
			Players: uint32(w.listing.Players), Capacity: uint32(s.kind.Capacity), Spectators: uint32(w.listing.Spectators),
		})
	}
	done.result = wire.Result{Type: wire.TypeOf(proto.MessageName(reply)), Payload: post.Pack(reply).GetValue()}
}
