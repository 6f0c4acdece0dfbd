package actors

import (
	"log/slog"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/session"
)

func (a *directoryActor) create(s *shelf, request *meshpb.Match) (*entry, *session.Error) {
	if refusal := a.checkCreation(s, request); refusal != nil {
		return nil, refusal
	}
	order := &meshpb.Start{World: a.newAddress(s).Proto(), Target: request.GetTarget()}
	if !isPlain(request.GetTarget()) {
		order.Creator = request.GetPlayer().GetId()
	}
	return a.start(s, a.hosts(s.kind.Name), order), nil
}

func (a *directoryActor) newAddress(s *shelf) post.Address {
	for {
		address := post.Address{Kind: s.kind.Name, Key: s.randomKey(a.node.run())}
		if s.byKey[address.Key] == nil && !a.dormant[address] && !a.orphans[address] && a.holds[address] == nil && a.Owner(address).Node == "" {
			return address
		}
	}
}

// isPlain reports whether a world started for a target is like any other of its kind.
func isPlain(t *storagepb.Target) bool {
	return !t.GetNew() && !t.GetPrivate() && len(t.GetLabels()) == 0 && t.GetParams() == nil
}

// count returns how many running worlds a shelf has, and how many of all kinds a player has created.
func (a *directoryActor) count(of *shelf, player string) (running, created int) {
	for _, s := range a.shelves {
		for _, e := range s.entries {
			if !e.GetHidden() && s == of {
				running++
			}
			if !e.GetHidden() && e.GetCreator() == player {
				created++
			}
		}
	}
	return running, created
}

func (a *directoryActor) checkCreation(s *shelf, request *meshpb.Match) *session.Error {
	target, player := request.GetTarget(), request.GetPlayer()
	running, created := a.count(s, player.GetId())
	switch limit := a.node.config.Limits.MaxWorldsPerPlayer; {
	case post.CheckLabels(target.GetLabels()) != nil:
		return post.CheckLabels(target.GetLabels())
	case int(request.GetSeats()) > s.kind.Capacity:
		return refuse(session.WorldFull, "A %q world holds only %d players", s.kind.Name, s.kind.Capacity)
	case running >= s.kind.MaxWorlds, player != nil && s.kind.ServerCreated && isPlain(target) && len(s.public(nil)) > 0:
		return refuse(session.WorldFull, "Every %q world is full", s.kind.Name)
	case player == nil:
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
		return s.kind.AllowCreate(post.IdentityOf(player), asked)
	})
	if refusal := fault.Refusal(err); err == nil || refusal != nil {
		return refusal
	}
	a.node.report(slog.LevelError, "AllowCreate failed", s.kind.Name, err)
	return fault.ErrInternal
}
