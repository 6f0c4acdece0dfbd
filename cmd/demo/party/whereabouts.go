package party

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/tactus-go/tactus/cmd/demo/pb"
)

const (
	sweepInterval = 500 * time.Millisecond
	// A player whom no census has named for goneAfter is offline, and after droppedAfter out of its party.
	goneAfter, droppedAfter = 2 * time.Second, 5 * time.Minute
)

type sighting struct {
	whereabouts *pb.Whereabouts
	at          time.Time
}

// whereabouts returns where a player is, or nil.
func (d *desk) whereabouts(id string) *pb.Whereabouts {
	if seen := d.sightings[id]; time.Since(seen.at) < goneAfter {
		return seen.whereabouts
	}
	return nil
}

func (d *desk) takeCensus(_ context.Context, census *pb.Census) error {
	for _, player := range census.Players {
		d.sightings[player.Id] = sighting{player, time.Now()}
	}
	if !d.sweeping {
		d.sweeping = true
		d.s.After(sweepInterval, &pb.Sweep{})
	}
	return nil
}

// sweep forgets what has expired, and shows each player what has changed.
func (d *desk) sweep(context.Context, *pb.Sweep) error {
	for id, waiting := range d.invitations {
		d.invitations[id] = slices.DeleteFunc(waiting, func(in invitation) bool { return time.Now().After(in.expires) })
	}
	maps.DeleteFunc(d.invitations, func(_ string, waiting []invitation) bool { return len(waiting) == 0 })
	maps.DeleteFunc(d.sightings, func(_ string, seen sighting) bool { return time.Since(seen.at) > droppedAfter })
	maps.DeleteFunc(d.shown, func(id string, _ *pb.Party) bool { return d.sightings[id].whereabouts == nil })
	for _, party := range slices.Clone(d.state.Parties) {
		i := slices.IndexFunc(party.Members, func(member *pb.Whereabouts) bool { return d.sightings[member.Id].whereabouts == nil })
		if i >= 0 && time.Since(d.started) > droppedAfter {
			d.remove(party, party.Members[i].Id, " has been away too long, and left the party")
		}
	}
	d.showChanges()
	if d.sweeping = len(d.sightings) > 0; d.sweeping {
		d.s.After(sweepInterval, &pb.Sweep{})
	}
	return nil
}

func (d *desk) locate(_ context.Context, question *pb.Locate) (*pb.Located, error) {
	found := &pb.Located{Whereabouts: d.whereabouts(question.Id)}
	for _, member := range d.partyOf(question.Id).GetMembers() {
		found.Party = append(found.Party, member.Id)
	}
	return found, nil
}
