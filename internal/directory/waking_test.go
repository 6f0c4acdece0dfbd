package directory_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/directory"
	"github.com/tactus-go/tactus/internal/event/eventtest"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
)

func dueRecords(kind string, count int) (names []string) {
	for n := range count {
		names = append(names, post.RecordName(post.ServiceRecord, post.Address{Kind: kind, Key: fmt.Sprint(n)}))
	}
	return names
}

// wakeFor answers each poll with records that stay due, and returns how many services have been started. Each second has a sweep.
func (f *fixture) wakeFor(duration time.Duration, due []string) (started int) {
	for end := f.Now.Add(duration); f.Now.Before(end); f.Wait(time.Second) {
		for _, poll := range eventtest.All[directory.Poll](f.Step(directory.Polled{Err: errNoAnswer}, directory.Swept{})) {
			f.Step(directory.Polled{Poll: poll, Records: due[:min(len(due), poll.Limit)]})
			started += len(eventtest.All[directory.StartService](f.Recorder))
		}
	}
	return started
}

var errNoAnswer = errors.New("no answer")

func TestServicesThatStayDueHoldUpOthersOnlyForAWhile(t *testing.T) {
	const count = 1500
	eventtest.Equal(t, "the services started", among(t).wakeFor(3*patience.Wake, dueRecords(wallet.Kind, count)), count)
}

func TestRecordsOfAKindThatIsGoneMakeNoRoomForMoreServices(t *testing.T) {
	due := slices.Concat(dueRecords("gone", 3000), dueRecords(wallet.Kind, 1000))
	eventtest.Equal(t, "the services started", among(t).wakeFor(patience.Poll, due), 256)
}
