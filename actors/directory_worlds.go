package actors

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"log/slog"
	mathrand "math/rand/v2"
	"slices"
	"strings"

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
)

// What the directory is told about worlds.
type (
	// join goes from a session to the directory, and on to a world, which may send it back.
	join struct {
		own
		presence
		identity session.Identity
		target   *storagepb.Target
		spectate bool
		attempts int
	}
	list struct {
		own
		call *serviceCall
	}
	// listed brings a world's listing, and how many more joins it has answered.
	listed struct {
		own
		world    *worldHandle
		listing  sim.Listing
		answered int
	}
	// stopping takes a world out of matchmaking, and ended out of the directory.
	stopping struct {
		own
		world *worldHandle
	}
	ended struct {
		own
		world   *worldHandle
		dormant bool // it lives on in the store
	}
)

// atlas is the directory's state as regards worlds.
type atlas struct {
	shelves []*shelf
	worlds  map[post.Address]*worldHandle
	// dormant worlds are in the store but not running. Letters to them are neither delivered nor refused.
	dormant map[post.Address]bool
}

// shelf is the worlds of one kind, oldest first.
type shelf struct {
	kind   *sim.Kind
	seeds  *mathrand.ChaCha8
	worlds []*worldHandle
}

func newAtlas(kinds []*sim.Kind) atlas {
	a := atlas{worlds: map[post.Address]*worldHandle{}, dormant: map[post.Address]bool{}}
	for _, kind := range kinds {
		var seed [32]byte
		if kind.Seed == 0 {
			_, _ = rand.Read(seed[:]) // it never fails
		} else {
			copy(seed[:], wire.AppendFixed(nil, kind.Seed, 8))
		}
		a.shelves = append(a.shelves, &shelf{kind: kind, seeds: mathrand.NewChaCha8(seed)})
	}
	return a
}

func (a *atlas) shelfOf(kind string) *shelf {
	for _, s := range a.shelves {
		if sameName(kind, s.kind.Name) {
			return s
		}
	}
	return nil
}

// public returns the worlds that are open to matchmaking and have all the labels.
func (s *shelf) public(labels map[string]string) (found []*worldHandle) {
	for _, w := range s.worlds {
		matches := !w.stopping && !w.listing.Private
		for name, value := range labels {
			matches = matches && w.listing.Labels[name] == value
		}
		if matches {
			found = append(found, w)
		}
	}
	return found
}

func refuse(code session.Code, format string, args ...any) *session.Error {
	return &session.Error{Code: code, Reason: fmt.Sprintf(format, args...)}
}

func unknownKind(kind string) *session.Error {
	return refuse(session.UnknownWorld, "Unknown kind of world %.64q", kind)
}

func (a *directoryActor) join(j *join) {
	w, refusal := (*worldHandle)(nil), refuse(session.WorldEnded, "The world ended before you could join it")
	if j.attempts++; j.attempts <= maxJoinAttempts {
		w, refusal = a.open(j.target, 1, j)
	}
	if refusal != nil {
		a.node.send(j.client.pid, &joined{refusal: refusal})
		return
	}
	w.joining++
	a.node.send(w.pid, j)
}

// open finds or starts a world for so many players. It is for a client's join or, with nil, for the server.
func (a *directoryActor) open(target *storagepb.Target, seats int, j *join) (*worldHandle, *session.Error) {
	s := a.shelfOf(target.GetKind())
	switch {
	case a.closed:
		return nil, errShutdown
	case s == nil:
		return nil, unknownKind(target.GetKind())
	case target.GetKey() != "":
		w := a.worlds[post.Address{Kind: s.kind.Name, Key: strings.ToLower(strings.TrimSpace(target.GetKey()))}]
		if w == nil || w.stopping {
			return nil, refuse(session.UnknownWorld, "There is no %q world %.64q", s.kind.Name, target.GetKey())
		}
		return w, nil
	}
	spectate := j != nil && j.spectate
	if !target.GetNew() && !target.GetPrivate() {
		for _, w := range s.public(target.GetLabels()) {
			if spectate || w.listing.Players+w.joining+seats <= s.kind.Capacity {
				return w, nil
			}
		}
	}
	if spectate {
		return nil, refuse(session.UnknownWorld, "There is no %q world to watch", s.kind.Name)
	}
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

func (a *directoryActor) newKey(s *shelf) string {
	for {
		address := post.Address{Kind: s.kind.Name, Key: hex.EncodeToString(wire.AppendFixed(nil, s.seeds.Uint64(), 8))}
		if a.worlds[address] == nil && !a.dormant[address] {
			return address.Key
		}
	}
}

func (a *directoryActor) start(s *shelf, config sim.Config, stored bool) *worldHandle {
	config.Kind = s.kind
	_, _ = s.seeds.Read(config.Seed[:]) // it never fails
	w := a.node.spawnWorld(config, stored)
	s.worlds, a.worlds[w.address] = append(s.worlds, w), w
	a.node.counters.Worlds.Add(1)
	return w
}

func (a *directoryActor) ended(m *ended) {
	s := a.shelfOf(m.world.address.Kind)
	s.worlds = slices.DeleteFunc(s.worlds, func(w *worldHandle) bool { return w == m.world })
	delete(a.worlds, m.world.address)
	if m.dormant {
		a.dormant[m.world.address] = true
	}
	a.unsubscribeAll(m.world.address)
	a.node.counters.Worlds.Add(-1)
	a.node.send(m.world.pid, retire{})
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
