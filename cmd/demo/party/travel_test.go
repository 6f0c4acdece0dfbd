package party_test

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus/cmd/demo/demotest"
	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/cmd/demo/realm"
	"github.com/tactus-go/tactus/tactustest"
)

func TestANewMemberComesToTheLeadersTown(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann, bob, second := d.Login("Ann"), d.Enter("Bob"), d.Open(realm.Town, nil)
		ann.Go(second)
		d.Party(ann, bob)
		if d.UntilIn(realm.Town, ann, bob); bob.At() != second {
			t.Errorf("they are in %s", bob.At())
		}
		bob.Close()
		d.UntilIn(realm.Town, ann, d.Enter("Bob"))
	})
}

func TestAPartySplitByAFullTownSetsOutAndComesHomeTogether(t *testing.T) {
	demotest.RunWith(t, demotest.SmallTowns(), func(t *testing.T, d demotest.Demo) {
		ann := d.Enter("Ann")
		d.Enter("Cy")
		bob := d.Enter("Bob")
		d.Party(ann, bob)
		bob.UntilNotice("that town is full")

		do(ann, &pb.StartMission{Id: "survey"})
		d.UntilIn(realm.Mission, ann, bob)
		_ = bob.Send(&pb.Abandon{}) // to the one free seat in the first town
		d.UntilIn(realm.Town, bob)
		_ = ann.Send(&pb.Abandon{})
		if d.UntilIn(realm.Town, ann, bob); ann.At().Key == "1" {
			t.Error("the first town is over its capacity")
		}
	})
}

func TestAMemberWhoIsAwayStaysBehind(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann, bob, cy := d.Enter("Ann"), d.Enter("Bob"), d.Enter("Cy")
		d.Party(ann, bob, cy)
		bob.SetLink(tactustest.Link{Down: true})
		d.Until("Bob is away", func() bool { return len(shown(ann).GetMembers()) == 3 && !shown(ann).Members[1].Online })
		do(ann, &pb.StartMission{Id: "survey"})
		d.UntilIn(realm.Mission, ann, cy)
		bob.SetLink(tactustest.Link{})
		d.Until("Bob is back", func() bool { return shown(ann).Members[1].Online })
		if got := shown(ann).Members; got[0].Place != "Survey" || got[1].Place != "Town 1" {
			t.Errorf("the party is %v", got)
		}
	})
}

func TestAMissionWaitsForAMemberWhoIsStillOnOne(t *testing.T) {
	demotest.Run(t, func(_ *testing.T, d demotest.Demo) {
		ann, bob := d.Enter("Ann"), d.Enter("Bob")
		do(bob, &pb.StartMission{Id: "survey"})
		d.UntilIn(realm.Mission, bob)
		d.Party(ann, bob)
		ann.Refused(&pb.StartMission{Id: "survey"}, "Bob is still on a mission")
		d.Login("Cy").Refused(&pb.StartMission{Id: "survey"}, "from town")
	})
}

func TestADoubleClickOpensOneMission(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann := d.Enter("Ann")
		_ = ann.Send(&pb.StartMission{Id: "survey"})
		ann.Refused(&pb.StartMission{Id: "survey"}, "from town")
		if d.Advance(time.Second); len(d.Worlds()) != 2 || ann.At().Kind != realm.Mission {
			t.Errorf("Ann is in %s, of %v", ann.At(), d.Worlds())
		}
	})
}
