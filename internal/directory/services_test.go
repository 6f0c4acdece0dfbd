package directory_test

import (
	"testing"

	"github.com/tactus-go/tactus/internal/directory"
	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/event/eventtest"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/session"
)

func callWallet() *event.Ask {
	call := &meshpb.Call{To: wallet.Proto(), TimeLeft: int64(callTimeout)}
	return &event.Ask{From: asker, Question: &meshpb.Envelope{Content: &meshpb.Envelope_Call{Call: call}}}
}

func TestAServiceStartsForACallAndIsRetiredWhenItRests(t *testing.T) {
	f := among(t)
	f.Step(callWallet()).Expect("do:StartService wallet:Call")
	actor, call := eventtest.One[directory.StartService](f.Recorder).Actor, eventtest.One[*event.Call](f.Recorder)
	f.Step(event.Reply{Asker: call.GetAsker(), Reply: new(meshpb.Reply)}, event.Idle{Actor: actor, Taken: 1, Working: true}).Expect("asker:Answer")
	f.Step(event.Idle{Actor: actor, Taken: 1}).Expect("wallet:Retire")
	f.owns(wallet, "")
	f.Wait(callTimeout).Expect("")
}

func TestACallIsWithdrawnAtItsDeadlineUnlessItHasBegun(t *testing.T) {
	f := among(t)
	calls := eventtest.All[*event.Call](f.Step(callWallet(), callWallet()))
	calls[0].Take()
	f.Wait(callTimeout)
	f.answers(session.Timeout)
	eventtest.Equal(t, "whether the service may still take the second", calls[1].Take(), false)
}

func TestAServicesQueueIsBounded(t *testing.T) {
	f := among(t)
	f.Step(callWallet(), callWallet(), callWallet())
	f.answers(session.Busy)
}

func TestACallToAnotherNodeEndsWithThatOrWithItsPatience(t *testing.T) {
	f := among(t, "B")
	f.Step(f.claimByB(wallet), callWallet())
	f.tells("B:Call")
	f.Wait(callTimeout).Expect("")
	f.Wait(patience.Call)
	f.answers(session.Lost)
	f.Step(callWallet(), f.deathOf("B"))
	f.answers(session.Lost)
}

func TestAServiceThatSubscribesIsNotRetired(t *testing.T) {
	f := among(t)
	actor := eventtest.One[directory.StartService](f.Step(post.Subscription("news", wallet, true))).Actor
	f.Step(event.Idle{Actor: actor}, letter(post.Plain, post.Address{Kind: post.TopicKind, Key: "news"}, "")).Expect("wallet:Delivery")
	f.Step(event.Idle{Actor: actor, Taken: 1}, post.Subscription("news", wallet, false)).Expect("wallet:Retire")
}
