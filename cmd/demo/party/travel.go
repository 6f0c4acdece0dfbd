package party

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/cmd/demo/mission"
	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/cmd/demo/realm"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

func listMissions(context.Context, session.Identity, *pb.ListMissions) (*pb.Missions, error) {
	return &pb.Missions{Missions: mission.Catalogue()}, nil
}

// startMission opens a private world for the members who are online, and has their towns send them there.
func (d *desk) startMission(ctx context.Context, from session.Identity, request *pb.StartMission) error {
	missions := mission.Catalogue()
	chosen := slices.IndexFunc(missions, func(m *pb.Mission) bool { return m.Id == request.Id })
	switch {
	case chosen < 0:
		return service.Refuse("There is no such mission")
	case d.follows(from.ID):
		return service.Refuse("Only the leader can start a mission")
	}
	travellers, err := d.travellers(from)
	if err != nil {
		return err
	}
	orders, byTown := &pb.Orders{Mission: missions[chosen]}, map[world.Address][]string{}
	for _, at := range travellers {
		orders.Players = append(orders.Players, at.Id)
		byTown[worldOf(at)] = append(byTown[worldOf(at)], at.Id)
	}
	to, err := d.s.OpenWorld(ctx, session.Target{Kind: realm.Mission, Private: true, Params: orders})
	if err != nil {
		return err
	}
	for town, players := range byTown {
		d.send(players, town, to)
	}
	for _, at := range travellers { // a second click must not open a second world before the next census
		gone := proto.CloneOf(at)
		gone.WorldKind, gone.WorldKey = to.Kind, to.Key
		d.sightings[at.Id] = sighting{gone, d.sightings[at.Id].at}
	}
	return nil
}

func (d *desk) travellers(leader session.Identity) (travellers []*pb.Whereabouts, err error) {
	members := d.partyOf(leader.ID).GetMembers()
	if members == nil {
		members = []*pb.Whereabouts{{Id: leader.ID}}
	}
	for _, member := range members {
		switch at := d.whereabouts(member.Id); {
		case at.GetWorldKind() != realm.Town && member.Id == leader.ID:
			return nil, service.Refuse("Missions start from town")
		case !at.GetOnline() && member.Id != leader.ID: // stays behind
		case at.WorldKind != realm.Town:
			return nil, service.Refuse(at.Name + " is still on a mission")
		default:
			travellers = append(travellers, at)
		}
	}
	return travellers, nil
}

// gather mends a party that is split over towns, after a member has joined it or arrived
// in one. The member goes to the leader's town; if it is the leader, the others come to it.
func (d *desk) gather(party *pb.PartyRecord, moved string) {
	leader := party.Members[0].Id
	to := worldOf(d.whereabouts(leader))
	for _, member := range party.Members {
		from := worldOf(d.whereabouts(member.Id))
		if (moved == member.Id || moved == leader) && from.Kind == realm.Town && to.Kind == realm.Town && from != to {
			d.send([]string{member.Id}, from, to)
		}
	}
}

func (d *desk) send(players []string, from, to world.Address) {
	d.s.Send(from, &pb.Travel{Players: players, WorldKind: to.Kind, WorldKey: to.Key})
}

func worldOf(at *pb.Whereabouts) world.Address {
	return world.Address{Kind: at.GetWorldKind(), Key: at.GetWorldKey()}
}
