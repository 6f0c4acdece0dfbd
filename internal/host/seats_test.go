package host_test

import (
	"testing"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/event/eventtest"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

func TestAJoinIsListedAndRoutedBeforeItCompletes(t *testing.T) {
	f := running(t)
	f.Step(f.join(ann)).Expect("directory:Listed ann:Entered datagrams:Route ann:Handled")
	eventtest.Equal(t, "what the client hears", f.conn.Heard(), "View")
}

func TestARefusedJoinStillAnswersItsPromise(t *testing.T) {
	f := withAnn(t)
	f.Step(f.join(bob)).Expect("directory:Listed bob:Entered")
	f.refused(sim.ErrFull)
	eventtest.Equal(t, "the promises answered", eventtest.One[event.Listed](f.Recorder).Answered, 1)
}

func TestAJoinThatWasMatchedByAnOldListingIsSentBack(t *testing.T) {
	f := running(t)
	join := f.join(ann)
	join.Matched, join.Join.Target = true, &storagepb.Target{Labels: map[string]string{"map": "desert"}}
	f.Step(join)
	f.refused(event.ErrUnmatched)
}

func TestASeatIsListedAsFreeBeforeItsPlayerHearsThatItHasLeft(t *testing.T) {
	f := withAnn(t)
	f.Step(event.Leave{Session: ann, Cause: event.ErrElsewhere}).Expect("datagrams:Route directory:Listed ann:Left")
	f.Step(payment, event.Leave{Session: ann}, event.Presence{Session: ann}).Expect("")
}

func TestASecondJoinIsGrantedOnlyIfItAsksForTheSeatThatItHas(t *testing.T) {
	f := withAnn(t)
	for key, granted := range map[string]bool{"": true, " Town": true, "cave": false} {
		f.Step(&event.Frame{Session: ann, Control: &wirepb.Control{Message: &wirepb.Control_Join{Join: &wirepb.Join{Kind: "world", Key: key}}}})
		eventtest.Equal(t, "whether it is granted for "+key, eventtest.One[event.Handled](f.Recorder).Result.Failure == nil, granted)
	}
}

func TestAPlayersNextActorTakesTheSeatFromTheOneBefore(t *testing.T) {
	f := withAnn(t)
	f.Step(f.join(eventtest.Actor(post.PlayerKind, "ann")))
	eventtest.Equal(t, "why the first goes", eventtest.One[event.Left](f.Recorder).Cause, event.ErrReplaced)
	f.Step(event.Leave{Session: ann, Cause: event.ErrReplaced}).Expect("")
}
