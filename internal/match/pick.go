package match

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/typed"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

const maxListed = 200

// Outcome is what a request needs next.
type Outcome int

const (
	// Refused is the end of it.
	Refused Outcome = iota
	// Named found the world by its key.
	Named
	// Matched found the world by its listing, which may be out of date.
	Matched
	// Repeated has been answered before, and has its seats.
	Repeated
	// NeedsPermission has found none, and the game's AllowCreate must be asked. The request may then come again, allowed.
	NeedsPermission
	// NeedsWorld has found none, and one is to be started.
	NeedsWorld
)

// Choice is the answer to a request.
type Choice struct {
	Outcome Outcome
	World   *World         // if it was found
	Creator string         // the player whose quota a new one counts against, if any
	Refusal *session.Error // if it was refused
}

func refuse(code session.Code, format string, args ...any) Choice {
	return Choice{Refusal: &session.Error{Code: code, Reason: fmt.Sprintf(format, args...)}}
}

func unknownKind(kind string) Choice {
	return refuse(session.UnknownWorld, "Unknown kind of world %.64q", kind)
}

// Pick finds the world with a request's key, or else the oldest that has its labels and room. It promises no seat.
// A search takes a world on a shunned node only if there is no other, and none may be started.
func (x *Index) Pick(now time.Time, request *meshpb.Match, shunned ...string) Choice {
	x.expire(now)
	target := request.GetTarget()
	s := x.shelf(target.GetKind())
	switch {
	case s == nil:
		return unknownKind(target.GetKind())
	case x.answers[request.GetId()] != nil:
		return Choice{Outcome: Repeated, World: x.answers[request.GetId()]}
	case target.GetKey() != "":
		w := x.worlds[post.Address{Kind: s.kind.Name, Key: strings.ToLower(typed.Trim(target.GetKey()))}]
		if w == nil || w.GetHidden() {
			return refuse(session.UnknownWorld, "There is no %q world %.64q", s.kind.Name, target.GetKey())
		}
		return Choice{Outcome: Named, World: w}
	case request.GetSpectate():
		return x.pickToWatch(s, target, shunned)
	case wantsNew(target):
		return x.create(s, request)
	}
	candidates := s.open
	if request.GetSeats() == 0 { // a full world will do
		candidates = s.public
	}
	best, fallback := x.search(candidates.with(target.GetLabels()), shunned, func(w *World) bool { return w.taken()+int(request.GetSeats()) <= s.kind.Capacity })
	if best != nil {
		return Choice{Outcome: Matched, World: best}
	}
	choice := x.create(s, request)
	if choice.Outcome == Refused && fallback != nil {
		return Choice{Outcome: Matched, World: fallback}
	}
	return choice
}

// search returns the first world that fits or, failing that, the first such on a shunned node.
func (x *Index) search(worlds iter.Seq[*World], shunned []string, fits func(*World) bool) (best, fallback *World) {
	for w := range worlds {
		switch {
		case !fits(w) || slices.Contains(x.avoided, w.Node):
		case slices.Contains(shunned, w.Node):
			fallback = cmp.Or(fallback, w)
		default:
			return w, nil
		}
	}
	return nil, fallback
}

func (x *Index) pickToWatch(s *shelf, target *storagepb.Target, shunned []string) Choice {
	refusal := refuse(session.UnknownWorld, "There is no %q world to watch", s.kind.Name)
	if wantsNew(target) {
		return refusal
	}
	worlds := s.public.with(target.GetLabels())
	if w := cmp.Or(x.search(worlds, shunned, func(w *World) bool { return int(w.GetSpectators()) < s.kind.MaxSpectators })); w != nil {
		return Choice{Outcome: Matched, World: w}
	}
	for range worlds {
		return refuse(session.WorldFull, "No %q world has room for another spectator", s.kind.Name)
	}
	return refusal
}

func wantsNew(t *storagepb.Target) bool { return t.GetNew() || t.GetPrivate() }

// create decides whether a request that has found no world may start one.
func (x *Index) create(s *shelf, request *meshpb.Match) Choice {
	kind, target, player := s.kind, request.GetTarget(), request.GetPlayer()
	// A plain world is like any other of its kind.
	plain := !wantsNew(target) && len(target.GetLabels()) == 0 && target.GetParams() == nil
	switch badLabels := post.CheckLabels(target.GetLabels()); {
	case badLabels != nil:
		return Choice{Refusal: badLabels}
	case int(request.GetSeats()) > kind.Capacity:
		return refuse(session.WorldFull, "A %q world holds only %d players", kind.Name, kind.Capacity)
	case s.running >= kind.MaxWorlds, player != nil && kind.ServerCreated && plain && len(s.public) > 0:
		return refuse(session.WorldFull, "Every %q world is full", kind.Name)
	case player == nil:
		return Choice{Outcome: NeedsWorld}
	case kind.ServerCreated, kind.AllowCreate == nil && !plain:
		return refuse(session.Refused, "The server does not let clients create such a %q world", kind.Name)
	case !plain && x.created[player.GetId()] >= x.maxPerPlayer:
		return refuse(session.OverLimit, "You have created %d worlds that are still running, which is the limit", x.maxPerPlayer)
	case kind.AllowCreate != nil && !request.GetAllowed():
		return Choice{Outcome: NeedsPermission}
	case plain:
		return Choice{Outcome: NeedsWorld}
	default:
		return Choice{Outcome: NeedsWorld, Creator: player.GetId()}
	}
}

// List returns the oldest public worlds of a kind that have the labels.
func (x *Index) List(kind string, labels map[string]string) (*wirepb.WorldList, *session.Error) {
	s, list := x.shelf(kind), new(wirepb.WorldList)
	if s == nil {
		return nil, unknownKind(kind).Refusal
	}
	for w := range s.public.with(labels) {
		list.Worlds = append(list.Worlds, &wirepb.ListedWorld{
			Kind: w.Address.Kind, Key: w.Address.Key, Labels: w.GetLabels(),
			Players: w.GetPlayers(), Capacity: uint32(s.kind.Capacity), Spectators: w.GetSpectators(),
		})
		if len(list.GetWorlds()) == maxListed {
			break
		}
	}
	return list, nil
}
