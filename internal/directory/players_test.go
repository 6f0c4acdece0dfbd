package directory_test

import (
	"testing"

	"github.com/tactus-go/tactus/internal/directory"
	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/event/eventtest"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/session"
)

func TestALoginWaitsForItsPlayersClaim(t *testing.T) {
	f := among(t)
	f.slow = true
	attach, _ := login()
	f.Step(attach).Expect("")
	f.Step(f.commit()...).Expect("do:StartSession ann:Cluster ann:Attach")
}

func TestALoginThatLosesTheClaimIsRedirected(t *testing.T) {
	f := among(t, "B")
	f.slow = true
	attach, conn := login()
	f.Step(attach, f.claimByB(ann))
	f.Step(f.commit()...).Expect("")
	eventtest.Equal(t, "what the client hears", conn.Heard(), "Redirect")
}

func TestALoginWaitsOnlySoLongForTheRegistry(t *testing.T) {
	f := among(t)
	f.slow = true
	attach, conn := login()
	f.Step(attach).Wait(patience.Stranded + patience.Claim)
	eventtest.Equal(t, "why it is closed", conn.Closed, event.ErrBusy)
	f.slow = false
	f.Step(f.commit()...).Expect("")
	f.owns(ann, "")
}

func TestAnIdleSessionIsRetiredUnlessSomethingIsOnItsWayToIt(t *testing.T) {
	f := among(t)
	actor, _ := f.startAnn()
	attach, _ := login()
	f.Step(attach, event.Idle{Actor: actor, Taken: 1}).Expect("ann:Attach")
	f.Step(event.Idle{Actor: actor, Taken: 2}).Expect("ann:Retire")
	f.owns(ann, "")
}

func TestTheBurialOfAPlayersLastActorLeavesItsNextAlone(t *testing.T) {
	f := among(t)
	first, _ := f.startAnn()
	f.Step(event.Idle{Actor: first, Taken: 1})
	f.startAnn()
	f.Step(event.Buried{Actor: first}, letter(post.Plain, ann, "")).Expect("ann:Push")
}

func TestASessionIsDisownedWhenAnotherNodeHasItsPlayer(t *testing.T) {
	f := among(t, "B")
	actor, _ := f.startAnn()
	f.Step(f.claimByB(ann))
	eventtest.One[event.Disown](f.Recorder)
	refusal := eventtest.One[event.Entered](f.Step(&event.Enter{Presence: event.Presence{Session: actor}})).Refusal
	eventtest.Equal(t, "why it cannot enter a world", refusal, event.ErrReplaced)
}

func TestTheLoginOfADeadNodesPlayerWaitsForItsSeatToBeRestored(t *testing.T) {
	f := among(t, "B")
	attach, _ := login()
	f.Step(f.claimByB(ann), f.deathOf("B"), attach).Expect("do:Sweep")
	eventtest.One[*event.Attach](f.Wait(patience.Stranded))
}

// handOff has Ann set out for a world on B, and returns the envelope that she goes in.
func (f *fixture) handOff() (*meshpb.Envelope, *eventtest.Conn) {
	actor, conn := f.startAnn()
	f.Step(f.claimByB(town), &event.Enter{Presence: event.Presence{Session: actor}, World: town}).Expect("ann:Pack")
	f.Step(letter(post.Plain, ann, "")).Expect("")
	f.Step(event.Packed{Actor: actor, Session: &meshpb.Session{Id: "hooked"}, Conn: conn})
	f.tells("B:Session B:Post")
	return eventtest.All[directory.Tell](f.Recorder)[0].Envelope, conn
}

func TestAClientFollowsItsSessionOnceTheOtherNodeHasTakenThat(t *testing.T) {
	f := among(t, "B")
	sent, conn := f.handOff()
	eventtest.Equal(t, "what the client hears at first", conn.Heard(), "")
	f.Step(replyTo(sent, nil))
	eventtest.Equal(t, "what it hears then", conn.Heard(), "Redirect")
}

func TestASessionThatIsLostOnItsWayEnds(t *testing.T) {
	f := among(t, "B")
	_, conn := f.handOff()
	eventtest.Equal(t, "the cause for its hooks", eventtest.One[*event.Hook](f.Wait(patience.Session)).Cause.Code, session.Lost)
	eventtest.Equal(t, "why its client is closed", conn.Closed, event.ErrNodeGone)
	f.owns(ann, "")
}

func TestASessionIsTakenOnlyInTimeAndFromItsOwner(t *testing.T) {
	f := among(t, "B", "C")
	f.Step(f.claimByB(ann))
	sent := func(node string, expires int64) *meshpb.Envelope {
		return f.from(node, &meshpb.Envelope{Content: &meshpb.Envelope_Session{Session: &meshpb.Session{Identity: &storagepb.Identity{Id: ann.Key}, Expires: expires}}})
	}
	f.Step(sent("C", f.Now.UnixNano()), sent("B", f.Now.UnixNano()-1)).Expect("do:Tell do:Tell")
	eventtest.One[event.Unpack](f.Step(sent("B", f.Now.UnixNano())))
	f.owns(ann, "A")
}
