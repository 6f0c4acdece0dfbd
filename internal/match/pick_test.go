package match_test

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/event/eventtest"
	"github.com/tactus-go/tactus/internal/match"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/storagepb"
)

func TestARequestWithAnIDGetsTheSameWorldWhileItsSeatsArePromised(t *testing.T) {
	x, now := match.NewIndex([]*sim.Kind{arena}, 8), time.Unix(0, 0)
	first, second := x.Put(arenaAt(1), "A", new(meshpb.Listing)), x.Put(arenaAt(2), "A", new(meshpb.Listing))
	party := func(id string) *meshpb.Match {
		return &meshpb.Match{Id: id, Target: &storagepb.Target{Kind: "arena"}, Seats: 3}
	}
	x.Promise(now, x.Pick(now, party("ours")).World, party("ours"))
	eventtest.Equal(t, "the repeat", x.Pick(now, party("ours")), match.Choice{Outcome: match.Repeated, World: first})
	eventtest.Equal(t, "another request", x.Pick(now, party("theirs")), match.Choice{Outcome: match.Matched, World: second})
	eventtest.Equal(t, "a late repeat", x.Pick(now.Add(patience.Promise+1), party("ours")), match.Choice{Outcome: match.Matched, World: first})
}

// The listing has the id, so this holds for a matchmaker that has taken over too.
func TestARequestWithAnIDGetsTheWorldThatWasStartedForItWhileThatRuns(t *testing.T) {
	x, now := match.NewIndex([]*sim.Kind{arena}, 8), time.Unix(0, 0)
	request := &meshpb.Match{Id: "ours", Target: &storagepb.Target{Kind: "arena", New: true}, Seats: 1}
	started := x.Put(arenaAt(1), "A", match.FirstListing(arena, &meshpb.Start{Target: request.GetTarget(), Request: "ours"}))
	x.Promise(now, started, request)
	x.Put(arenaAt(1), "A", &meshpb.Listing{Players: 1, Answered: 1, Request: "ours"})
	now = now.Add(time.Hour)
	eventtest.Equal(t, "the repeat", x.Pick(now, request), match.Choice{Outcome: match.Repeated, World: started})
	x.Remove(arenaAt(1))
	eventtest.Equal(t, "a repeat after its end", x.Pick(now, request), match.Choice{Outcome: match.NeedsWorld})
}
