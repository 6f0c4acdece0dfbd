package party

import (
	"context"
	"time"

	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/session"
)

// stop saves what is in memory. A service moves to another node by stopping and
// starting, and without this it would take everyone for offline until the next census.
func (d *desk) stop(context.Context) error {
	for id, seen := range d.sightings {
		if d.whereabouts(id) != nil {
			d.state.Sightings = append(d.state.Sightings, &pb.Sighting{Whereabouts: seen.whereabouts, At: seen.at.UnixMilli()})
		}
	}
	for id, waiting := range d.invitations {
		for _, in := range waiting {
			d.state.Invitations = append(d.state.Invitations, &pb.OpenInvitation{
				ToId: id, Invitation: &pb.Invitation{FromId: in.from.ID, From: in.from.Name}, Expires: in.expires.UnixMilli(),
			})
		}
	}
	return nil
}

// start takes back what is still fresh of that, and gives the other members of parties their full time to come back.
func (d *desk) start(context.Context) error {
	for _, party := range d.state.Parties {
		for _, member := range party.Members {
			d.sightings[member.Id] = sighting{at: time.Now()}
		}
	}
	for _, seen := range d.state.Sightings {
		if at := time.UnixMilli(seen.At); time.Since(at) < goneAfter {
			d.sightings[seen.Whereabouts.Id] = sighting{seen.Whereabouts, at}
		}
	}
	for _, open := range d.state.Invitations {
		if expires := time.UnixMilli(open.Expires); time.Now().Before(expires) {
			from := session.Identity{ID: open.Invitation.FromId, Name: open.Invitation.From}
			d.invitations[open.ToId] = append(d.invitations[open.ToId], invitation{from, expires})
		}
	}
	d.state.Sightings, d.state.Invitations = nil, nil
	return nil
}
