package party

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/tactus-go/tactus/cmd/demo/pb"
)

const (
	// sweepInterval is a little less than the time between a world's censuses.
	sweepInterval = 400 * time.Millisecond

	// A player whom no census has named is offline, then loses the lead, and at last its place in the party.
	goneAfter, replacedAfter, droppedAfter = 2 * time.Second, 15 * time.Second, 5 * time.Minute
)

type sighting struct {
	whereabouts *pb.Whereabouts
	at          time.Time
}

// whereabouts returns where a player is, or nil if it is in no world.
func (d *desk) whereabouts(id string) *pb.Whereabouts {
	if seen := d.sightings[id]; seen.whereabouts.GetWorldKind() != "" && time.Since(seen.at) < goneAfter {
		return seen.whereabouts
	}
	return nil
}

// takeCensus is also the desk's clock: censuses come for as long as anyone plays.
func (d *desk) takeCensus(_ context.Context, census *pb.Census) error {
	for _, player := range census.Players {
		before := worldOf(d.whereabouts(player.Id))
		d.sightings[player.Id] = sighting{player, time.Now()}
		if worldOf(player) == before {
			continue
		}
		if party := d.partyOf(player.Id); party != nil {
			d.gather(party, player.Id)
		}
	}
	if time.Since(d.swept) >= sweepInterval {
		d.swept = time.Now()
		d.sweep()
	}
	return nil
}

// sweep forgets what has expired, and shows each player what has changed.
func (d *desk) sweep() {
	for id, waiting := range d.invitations {
		d.invitations[id] = slices.DeleteFunc(waiting, func(in invitation) bool { return time.Now().After(in.expires) })
	}
	maps.DeleteFunc(d.invitations, func(_ string, waiting []invitation) bool { return len(waiting) == 0 })
	maps.DeleteFunc(d.sightings, func(_ string, seen sighting) bool { return time.Since(seen.at) > droppedAfter })
	maps.DeleteFunc(d.shown, func(id string, _ *pb.Party) bool { return d.whereabouts(id) == nil })
	for _, party := range slices.Clone(d.state.Parties) {
		d.callRoll(party)
	}
	for id := range d.sightings {
		if d.whereabouts(id) != nil {
			d.show(id)
		}
	}
}

// callRoll keeps a party from waiting on those who have gone.
func (d *desk) callRoll(party *pb.PartyRecord) {
	absence := func(member *pb.Whereabouts) time.Duration { return time.Since(d.sightings[member.Id].at) }
	gone := slices.IndexFunc(party.Members, func(member *pb.Whereabouts) bool { return absence(member) > droppedAfter })
	heir := slices.IndexFunc(party.Members, func(member *pb.Whereabouts) bool { return d.whereabouts(member.Id).GetOnline() })
	switch {
	case gone >= 0:
		d.remove(party, party.Members[gone].Id, " has been away too long, and left the party")
	case heir > 0 && absence(party.Members[0]) > replacedAfter:
		d.promote(party, heir)
	}
}

func (d *desk) locate(_ context.Context, question *pb.Locate) (*pb.Located, error) {
	found := &pb.Located{Whereabouts: d.whereabouts(question.Id)}
	for _, member := range d.partyOf(question.Id).GetMembers() {
		found.Party = append(found.Party, member.Id)
	}
	return found, nil
}
