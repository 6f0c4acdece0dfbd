package directory

import (
	"slices"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/match"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/stats"
)

// An overloaded node is closed only to what is new: the login of a player who has no session, and a client's join.

// isOverloaded does not wait for the registry to say so of this node.
func (d *Directory) isOverloaded(node string) bool {
	if node == d.ID {
		return d.overloaded
	}
	return d.Member(node).GetOverloaded()
}

// withRoom returns those of some nodes that are not overloaded.
func (d *Directory) withRoom(members []*meshpb.Member) []*meshpb.Member {
	return slices.DeleteFunc(slices.Clone(members), func(m *meshpb.Member) bool { return d.isOverloaded(m.GetId()) })
}

// divert sends a new player's login to a node that has room, or else refuses it.
func (d *Directory) divert(a attaching) {
	if node := d.leastLoaded(d.withRoom(d.others(""))); node != "" {
		d.redirect(a.Conn, node, post.IdentityProto(a.Identity))
		return
	}
	d.Counters.Drop(stats.Overloaded, 1)
	a.Conn.Refuse(event.ErrOverloaded)
}

// shunned returns the overloaded nodes, unless all that run the kind are: then a new world would be no better than theirs.
func (d *Directory) shunned(kind *sim.Kind) (nodes []string) {
	for _, m := range d.Members {
		if d.isOverloaded(m.GetId()) {
			nodes = append(nodes, m.GetId())
		}
	}
	if nodes == nil || kind == nil || len(d.withRoom(d.hosts(kind.Name))) == 0 {
		return nil
	}
	return nodes
}

// leadsToOverload reports whether the choice would seat someone on an overloaded node.
func (d *Directory) leadsToOverload(kind *sim.Kind, choice match.Choice) bool {
	switch choice.Outcome {
	case match.Named, match.Matched:
		return d.isOverloaded(choice.World.Node)
	case match.NeedsPermission, match.NeedsWorld:
		return d.isOverloaded(d.leastLoaded(d.hosts(kind.Name)))
	default:
		return false
	}
}
