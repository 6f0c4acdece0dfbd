package player

import (
	"log/slog"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// maxJoinAttempts is how many worlds a join may find full or stopping before it is refused.
const maxJoinAttempts = 4

// join has an errand already if it has brought the player to this node.
func (p *Player) join(f *frame) {
	p.seating, p.joining = bound, f
	if p.errand == nil {
		p.match(0)
	}
}

// request returns what the join under way asks for.
func (p *Player) request() *meshpb.Match {
	j := p.joining.Control.GetJoin()
	m := &meshpb.Match{
		Target:   &storagepb.Target{Kind: j.GetKind(), Key: j.GetKey(), Labels: j.GetLabels(), New: j.GetNew(), Private: j.GetPrivate()},
		Spectate: j.GetSpectate(), Player: post.IdentityProto(p.identity),
	}
	if j.GetParamsType() != "" {
		m.Target.Params = &anypb.Any{TypeUrl: post.TypeURL(protoreflect.FullName(j.GetParamsType())), Value: j.GetParams()}
	}
	if !j.GetSpectate() {
		m.Seats = 1
	}
	return m
}

func (p *Player) match(setbacks uint32) {
	p.seating, p.errand = matching, &meshpb.Errand{Setbacks: setbacks}
	m := p.request()
	p.ask(m, &meshpb.Envelope{Content: &meshpb.Envelope_Match{Match: m}}, patience.Match, event.ErrBusy)
}

func (p *Player) matched(m *meshpb.Match, r *meshpb.Reply) {
	switch refusal := post.CauseOf(r.GetRefusal()); {
	case p.seating != matching:
	case r.GetNeedsPermission():
		p.ask(m, &event.Permit{Match: m}, patience.Permit, event.ErrLate)
	case refusal == nil:
		p.seating, p.errand.World, p.errand.Matched = bound, r.GetWorld(), r.GetMatched()
	case *refusal == *event.ErrBusy:
		p.retry(refusal)
	case *refusal == *event.ErrLate:
		p.Report(slog.LevelError, "AllowCreate is too slow, and a join was refused", "", nil, "after", patience.Permit)
		fallthrough
	default:
		p.refuseJoin(refusal)
	}
}

// turnedAway takes a world's refusal.
func (p *Player) turnedAway(refusal *session.Error) {
	switch {
	case refusal == event.ErrUnmatched: // the matchmaker knows better by now
		p.match(p.errand.GetSetbacks())
	case refusal == event.ErrTooLate, refusal == sim.ErrFull && p.joining.Control.GetJoin().GetKey() == "":
		p.retry(refusal)
	default:
		p.refuseJoin(refusal)
	}
}

// retry has another world picked, unless too many have let the join down.
func (p *Player) retry(setback *session.Error) {
	if setbacks := p.errand.GetSetbacks() + 1; setbacks < maxJoinAttempts {
		p.match(setbacks)
	} else {
		p.refuseJoin(setback)
	}
}

func (p *Player) refuseJoin(refusal *session.Error) {
	p.complete(p.joining, wire.Result{Failure: refusal})
	p.seating, p.joining, p.errand = unseated, nil, nil
}
