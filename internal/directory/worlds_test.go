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

func matchFor(seats uint32) *event.Ask {
	m := &meshpb.Match{Target: &storagepb.Target{Kind: town.Kind}, Seats: seats}
	return &event.Ask{From: asker, Question: &meshpb.Envelope{Content: &meshpb.Envelope_Match{Match: m}}, Patience: patience.Match}
}

func TestMatchesFillOneWorldBeforeTheyStartTheNext(t *testing.T) {
	f := among(t)
	first := eventtest.One[directory.StartWorld](f.Step(matchFor(1))).Actor.Address
	f.Step(matchFor(1)).Expect("asker:Answer")
	eventtest.Equal(t, "the second's world", post.AddressOf(f.answers("").GetWorld()), first)
	f.Step(matchFor(1)).Expect("do:StartWorld asker:Answer")
}

func TestAMatchIsAnsweredWhenTheLeastLoadedNodeHasClaimedItsWorld(t *testing.T) {
	f := among(t, "B")
	f.startTown()
	f.Step(matchFor(2))
	f.Step(matchFor(2)).Expect("do:Tell")
	f.Step(f.claimByB(post.AddressOf(f.tells("B:Start").GetStart().GetWorld())))
	f.answers("")

	f.Step(matchFor(2), matchFor(2))
	f.tells("B:Start")
	f.Wait(patience.Start)
	f.answers(session.Busy)
}

func TestANodeThatReachesNoneOfSeveralOthersStartsNoWorld(t *testing.T) {
	f := among(t, "B", "C")
	f.Step(directory.Reach{Unreachable: []string{"B", "C"}}, directory.Swept{}, matchFor(1))
	f.answers(session.Busy)
}

func TestAWorldThatHasEndedKeepsItsAddressUntilItIsBuried(t *testing.T) {
	f := among(t)
	world := f.startTown()
	f.Step(event.Ended{World: world}, &event.Ask{From: asker, Question: letter(post.Question, town, "")}).Expect("town:Retire")
	f.owns(town, "A")
	f.Step(event.Buried{Actor: world})
	f.answers(session.UnknownWorld)
	f.owns(town, "")
}

func TestADormantWorldStaysClaimedAndItsDurableLettersDoNotBounce(t *testing.T) {
	f := among(t)
	world := f.startTown()
	f.Step(event.Ended{World: world, Fate: event.Dormant}, event.Buried{Actor: world})
	durable := letter(post.Durable, town, "1")
	durable.From = wallet.Proto()
	f.Step(durable).Expect("")
	f.owns(town, "A")
}

func TestAFencedWorldIsLoadedAgainAndTheLeaseChecked(t *testing.T) {
	f := among(t)
	world := f.startTown()
	f.Step(event.Ended{World: world, Fate: event.Fenced}).Expect("town:Retire do:CheckStay")
	f.Step(event.Buried{Actor: world}).Expect("do:StartWorld")
}

func TestADeadNodesWorldIsRestoredAndThoseWhoHaveSeatsWaitForThat(t *testing.T) {
	f := among(t, "B")
	actor, _ := f.startAnn()
	f.Step(f.claimByB(town), f.deathOf("B"))
	f.Step(&event.Enter{Presence: event.Presence{Session: actor}, World: town}).Expect("")
	f.Step(directory.Swept{Records: []string{post.RecordName(post.WorldRecord, town)}}).Expect("do:StartWorld town:Enter")
}

func TestASweepThatBeganBeforeANodeDiedIsRepeated(t *testing.T) {
	f := among(t, "B", "C")
	f.Step(f.deathOf("B"), f.deathOf("C")).Expect("do:Sweep")
	f.Step(directory.Swept{}).Expect("do:Sweep")
	f.Step(directory.Swept{}).Expect("")
}
