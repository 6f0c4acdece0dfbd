package party

import (
	"context"
	"slices"
	"time"

	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/cmd/demo/realm"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
)

const (
	invitationTime = time.Minute
	maxInvitations = 5 // waiting for one player
)

type invitation struct {
	from    session.Identity
	expires time.Time
}

func sentBy(id string) func(invitation) bool {
	return func(in invitation) bool { return in.from.ID == id }
}

func (d *desk) invite(_ context.Context, from session.Identity, request *pb.Invite) error {
	name, id, err := realm.Name(request.Name)
	if err != nil {
		return err
	}
	switch guest := d.whereabouts(id); {
	case id == from.ID:
		return service.Refuse("You cannot invite yourself")
	case d.follows(from.ID):
		return service.Refuse("Only the leader can invite")
	case len(d.partyOf(from.ID).GetMembers()) >= Capacity:
		return service.Refuse("The party is full")
	case !guest.GetOnline():
		return service.Refuse("Nobody called " + name + " is online")
	case d.partyOf(id) != nil:
		return service.Refuse(guest.Name + " is in a party already")
	case slices.ContainsFunc(d.invitations[id], sentBy(from.ID)):
		return service.Refuse(guest.Name + " has your invitation already")
	case len(d.invitations[id]) >= maxInvitations:
		return service.Refuse(guest.Name + " has too many invitations")
	}
	d.invitations[id] = append(d.invitations[id], invitation{from, time.Now().Add(invitationTime)})
	d.show(id)
	return nil
}

func (d *desk) respond(_ context.Context, from session.Identity, response *pb.Respond) error {
	i := slices.IndexFunc(d.invitations[from.ID], sentBy(response.FromId))
	if i < 0 {
		return service.Refuse("That invitation has expired")
	}
	host := d.invitations[from.ID][i].from
	d.invitations[from.ID] = slices.Delete(d.invitations[from.ID], i, i+1)
	party := d.partyOf(host.ID)
	switch {
	case !response.Accept:
		d.notify(host.ID, from.Name+" declined your invitation")
		return nil
	case d.partyOf(from.ID) != nil:
		return service.Refuse("Leave your party first")
	case d.whereabouts(host.ID) == nil:
		return service.Refuse(host.Name + " is no longer online")
	case d.follows(host.ID):
		return service.Refuse(host.Name + " no longer leads a party")
	case len(party.GetMembers()) >= Capacity:
		return service.Refuse("That party is full")
	case party == nil:
		party = &pb.PartyRecord{Members: []*pb.Whereabouts{{Id: host.ID, Name: host.Name}}}
		d.state.Parties = append(d.state.Parties, party)
	}
	party.Members = append(party.Members, &pb.Whereabouts{Id: from.ID, Name: from.Name})
	delete(d.invitations, from.ID)
	d.announce(party.Members, from.Name+" joined the party")
	d.gather(party, from.ID)
	return nil
}

func (d *desk) leave(_ context.Context, from session.Identity, _ *pb.LeaveParty) error {
	party := d.partyOf(from.ID)
	if party == nil {
		return service.Refuse("You are not in a party")
	}
	d.remove(party, from.ID, " left the party")
	return nil
}

func (d *desk) kick(_ context.Context, from session.Identity, request *pb.KickMember) error {
	switch party := d.partyOf(from.ID); {
	case party == nil || d.follows(from.ID):
		return service.Refuse("Only the leader can remove a member")
	case request.Id == from.ID || d.partyOf(request.Id) != party:
		return service.Refuse("That is not one of your party's other members")
	default:
		d.remove(party, request.Id, " was removed from the party")
		return nil
	}
}

// remove takes a member out. The next in line leads, and a party of one ends.
func (d *desk) remove(party *pb.PartyRecord, id, how string) {
	i := slices.IndexFunc(party.Members, is(id))
	before := slices.Clone(party.Members)
	if party.Members = slices.Delete(party.Members, i, i+1); len(party.Members) < 2 {
		d.state.Parties = slices.DeleteFunc(d.state.Parties, func(other *pb.PartyRecord) bool { return other == party })
	}
	d.announce(before, before[i].Name+how)
	if i == 0 && len(party.Members) > 1 {
		d.promote(party, 0)
	}
}

// promote makes the member at an index the leader.
func (d *desk) promote(party *pb.PartyRecord, i int) {
	party.Members[0], party.Members[i] = party.Members[i], party.Members[0]
	d.announce(party.Members, party.Members[0].Name+" now leads the party")
}
