package host_test

import (
	"testing"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/event/eventtest"
	"github.com/tactus-go/tactus/internal/host"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/storagepb"
)

// awaitingAnn has taken and saved a transfer of Ann, whose session it has yet to hear from.
func awaitingAnn(t *testing.T) *fixture {
	f := running(t)
	f.Step(&post.Letter{Kind: post.Durable, Id: "1", From: &storagepb.Address{Kind: "world", Key: "cave"}, Players: []*storagepb.Identity{{Id: "ann"}}}, tick)
	f.offersASeat()
	f.Step(f.written(nil)).Expect("")
	return f
}

func (f *fixture) offersASeat() {
	f.T.Helper()
	eventtest.Equal(f.T, "who is offered a seat", eventtest.One[*meshpb.Envelope](f.Recorder).GetOffer().GetIdentity().GetId(), "ann")
}

func (f *fixture) posts(want storagepb.LetterKind) {
	f.T.Helper()
	eventtest.Equal(f.T, "the letter's kind", eventtest.One[*post.Letter](f.Recorder).GetKind(), want)
}

func TestARestoredSeatIsOfferedUntilItsSessionComes(t *testing.T) {
	f := newWorld(t, sim.Config{}, nil)
	f.Step(host.Begin{}, host.Loaded{Epoch: 1, Checkpoint: checkpointWithAnn(t)})
	f.offersASeat()
	f.Wait(patience.Retry).Step(tick)
	f.offersASeat()
	f.Step(f.claim(ann)).Expect("ann:Entered datagrams:Route")
	eventtest.Equal(t, "later offers", len(eventtest.All[*meshpb.Envelope](f.Wait(patience.Retry).Step(tick))), 0)
}

func TestATransfersReceiptWaitsForItsPlayer(t *testing.T) {
	f := awaitingAnn(t)
	f.Step(f.claim(ann))
	f.posts(post.Receipt)
}

func TestASeatThatIsDeclinedIsFreed(t *testing.T) {
	f := awaitingAnn(t)
	f.Step(event.Decline{Player: "ann"})
	f.posts(post.Receipt)
	eventtest.Equal(t, "the players", eventtest.One[event.Listed](f.Recorder).Listing.Players, 0)
}

func TestAPlayerWhoIsKickedBeforeItsSessionComesIsToldThen(t *testing.T) {
	f := awaitingAnn(t)
	f.Step(sim.Visit(func(w *sim.World) { w.Expel(w.Find("ann"), errKicked) }))
	f.Step(f.claim(ann)).Expect("directory:Letter ann:Kick ann:Entered")
	f.refused(errKicked)
}

// Otherwise a lost offer would keep the receipt, and with it both worlds and the player, waiting for good.
func TestAWorldThatHasEndedStillOffersATransfersSeat(t *testing.T) {
	f := awaitingAnn(t)
	f.Step(end)
	f.Step(f.written(nil))
	f.Wait(patience.Retry)
	f.offersASeat()
	f.Step(f.claim(ann))
	f.posts(post.Receipt)
}
