package host_test

import (
	"errors"
	"testing"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/event/eventtest"
	"github.com/tactus-go/tactus/internal/host"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
)

func TestAWorldSavesAtItsIntervalOneWriteAtATime(t *testing.T) {
	f := running(t)
	f.Wait(checkpointInterval - 1).Step(tick).Expect("")
	f.Wait(1).Step(tick).Expect("do:Write")
	written := f.written(nil)
	f.Wait(checkpointInterval).Step(tick).Expect("")
	eventtest.Equal(t, "the next write's epoch", eventtest.One[host.Write](f.Step(written, tick)).Epoch, written.Epoch)
}

func TestADurableLetterAndItsRequestsReplyWaitForASave(t *testing.T) {
	f := withAnn(t)
	f.Step(payment, tick).Expect("ann:Handled do:Write")
	f.Step(f.written(errBroke), tick).Expect("")
	f.Wait(patience.Retry).Step(tick)
	f.Step(f.written(nil)).Expect("ann:Confirmed directory:Letter")
}

func TestASeatIsSavedAtTheNextTick(t *testing.T) {
	f := running(t)
	eventtest.Equal(t, "whether the save is routine", eventtest.One[host.Write](f.Step(f.join(ann), tick)).Routine, false)
}

func TestOnlyASaveThatNobodyWaitsForYields(t *testing.T) {
	f := running(t)
	eventtest.Equal(t, "whether it is routine", eventtest.One[host.Write](f.Wait(checkpointInterval).Step(tick)).Routine, true)
	written := f.written(nil)
	f.Step(&post.Letter{Kind: post.Durable, From: bank.Proto(), Id: "1"}, tick).Expect("do:Hurry")
	eventtest.Equal(t, "whether the next is routine", eventtest.One[host.Write](f.Step(written, tick)).Routine, false)
}

func TestAReplyWaitsOnlySoLongForItsSave(t *testing.T) {
	f := withAnn(t)
	f.Step(payment, tick)
	confirmed := eventtest.One[event.Confirmed](f.Wait(patience.Store).Step(tick))
	eventtest.Equal(t, "the failure", confirmed.Result.Failure.Code, session.Timeout)
}

func TestAWorldWhoseRecordIsTakenStopsAtOnce(t *testing.T) {
	f := withAnn(t)
	f.Step(payment, tick)
	f.Step(f.written(store.ErrFenced))
	f.ended(event.Fenced)
	f.gameWasTold("update stop:false")
	eventtest.Equal(t, "why Ann goes", eventtest.One[event.Left](f.Recorder).Cause, event.ErrNodeGone)
	eventtest.Equal(t, "her request's failure", eventtest.One[event.Confirmed](f.Recorder).Result.Failure.Code, session.Timeout)
}

func TestShutdownTriesTheStoreThreeTimes(t *testing.T) {
	f := running(t)
	f.Step(shutDown)
	f.Step(f.written(errBroke)).Wait(patience.Retry)
	f.Step(f.written(errBroke)).Wait(patience.Retry)
	f.Step(f.written(errBroke))
	eventtest.Equal(t, "whether the end has the store's error", errors.Is(f.ended(event.Dormant).Err, errBroke), true)
}

func TestShutdownSavesAgainAfterAWriteThatWasInFlight(t *testing.T) {
	f := running(t)
	f.Wait(checkpointInterval).Step(tick)
	f.Step(shutDown, f.written(nil))
	f.Step(f.written(nil)).Expect("directory:Ended")
}

func TestAnEndedWorldStaysUntilItsLettersHaveArrivedAndThenDeletesItsRecord(t *testing.T) {
	f := withAnn(t)
	f.Step(payment, event.Leave{Session: ann, Cause: errKicked}, end)
	letter := eventtest.One[*post.Letter](f.Step(f.written(nil)))
	f.Step(post.Reply(letter, post.Receipt, nil))
	deleted := f.written(nil)
	eventtest.Equal(t, "the checkpoint", deleted.Checkpoint, nil)
	f.Step(deleted)
	f.posts(post.Release)
	f.ended(event.Gone)
}

func TestASaveAfterADeleteThatSeemedToFailClaimsTheRecordAnew(t *testing.T) {
	f := running(t)
	f.Wait(checkpointInterval).Step(tick)
	f.Step(f.written(nil), end)
	f.Step(f.written(errBroke), &post.Letter{Kind: post.Durable, From: bank.Proto(), Id: "1"}).Wait(patience.Retry)
	f.Step(f.written(store.ErrFenced)).Expect("do:Write")
	eventtest.Equal(t, "its epoch", eventtest.One[host.Write](f.Recorder).Epoch, 0)
}
