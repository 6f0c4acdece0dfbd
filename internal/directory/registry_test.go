package directory_test

import (
	"context"
	"testing"

	"github.com/tactus-go/tactus/internal/directory"
	"github.com/tactus-go/tactus/internal/event/eventtest"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
)

// The other nodes take a claim that has come and gone for an owner that has ended, and has left nothing in the store.

// claiming returns A with a claim for the town in flight, as B has ordered.
func claiming(t *testing.T) *fixture {
	f := among(t, "B")
	f.slow = true
	f.Step(f.from("B", &meshpb.Envelope{Content: &meshpb.Envelope_Start{Start: &meshpb.Start{World: town.Proto()}}}))
	return f
}

func gaveUp(address post.Address) directory.Committed {
	return directory.Committed{Address: address, Err: context.DeadlineExceeded}
}

func TestAClaimedWorldStartsThoughTheNodeThatOrderedItHasDied(t *testing.T) {
	f := claiming(t)
	f.Step(f.deathOf("B"))
	eventtest.One[directory.StartWorld](f.Step(f.commit()...))
}

func TestAClaimThatIsSeenJustAsItIsGivenUpCounts(t *testing.T) {
	f := claiming(t)
	eventtest.One[directory.StartWorld](f.Step(f.commit()[0], gaveUp(town)))
}

func TestAWorldsClaimThatLandsLateLooksInTheStore(t *testing.T) {
	f := claiming(t)
	f.Step(gaveUp(town))
	start := eventtest.One[directory.StartWorld](f.Step(f.commit()[0]))
	eventtest.Equal(t, "whether it is to be restored", start.Config.Target == nil, true)
}

func TestAServicesClaimThatLandsLateLooksInTheStore(t *testing.T) {
	f := among(t)
	f.slow = true
	f.Step(letter(post.Plain, wallet, ""), gaveUp(wallet))
	eventtest.One[directory.StartService](f.Step(f.commit()[0]))
}
