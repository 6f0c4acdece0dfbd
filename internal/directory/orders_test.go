package directory_test

import (
	"testing"

	"github.com/tactus-go/tactus/internal/directory"
	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/event/eventtest"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
)

func TestNodesJoinOneAtATime(t *testing.T) {
	f := newDirectory(t)
	f.Step(f.claimByB(post.Address{Kind: "tactus.joining"}), order(directory.TakeTurn)).Expect("")
	f.Step(f.deathOf("B")).Expect("asker:Report")
}

func TestAStartWaitsForTheStoresWorldsButNotForEver(t *testing.T) {
	restoring := func() (*fixture, *event.Actor) {
		f := newDirectory(t)
		f.Step(&directory.Order{From: asker, Stage: directory.Announce, Run: "1"})
		f.Step(order(directory.Restore), directory.Swept{Records: []string{post.RecordName(post.WorldRecord, town)}}).Expect("do:Sweep do:Poll do:StartWorld")
		return f, eventtest.One[directory.StartWorld](f.Recorder).Actor
	}
	f, world := restoring()
	f.Step(event.Restored{World: world}).Expect("asker:Report")
	f, _ = restoring()
	f.Wait(patience.Restore).Expect("asker:Report")
}

func TestShutdownStopsWorldsThenSessionsThenServices(t *testing.T) {
	f := among(t)
	world := f.startTown()
	player, _ := f.startAnn()
	service := eventtest.One[directory.StartService](f.Step(letter(post.Plain, wallet, ""))).Actor

	attach, conn := login()
	f.Step(order(directory.StopWorlds), attach, event.Ended{World: world}).Expect("town:ShutDown town:Retire")
	eventtest.Equal(t, "why a login is refused", conn.Closed, event.ErrShutdown)
	f.Step(event.Buried{Actor: world}).Expect("asker:Report")

	f.Step(order(directory.FinishSessions), event.Idle{Actor: player, Taken: 2}, event.Buried{Actor: player}).Expect("ann:Finish ann:Retire")
	f.Step(event.Idle{Actor: service, Taken: 1, Working: true}).Expect("asker:Report")

	f.Step(order(directory.StopServices)).Expect("wallet:ShutDown")
	f.Step(event.Buried{Actor: service}).Expect("asker:Report")
}
