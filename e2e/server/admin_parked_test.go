package server_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// depot is a stage whose arena sends items to a world "vault", which fails on them until it is mended.
type depot struct {
	*stage
	mended *atomic.Bool
	disk   *fickleStore
}

func playDepot(t *testing.T, takesBack bool, test func(*testing.T, depot)) {
	t.Helper()
	d := depot{mended: new(atomic.Bool), disk: &fickleStore{Store: store.NewMemory()}}
	arena := script{world: oneStanding, kit: tactustest.Config{Server: tactus.Config{Store: d.disk}}, declare: func(g *game) {
		if takesBack {
			world.OnBounce(g.World, func(item *testpb.Item, _ *session.Error) error { g.add("back %s", item.Name); return nil })
		}
	}}
	vault := script{declare: func(g *game) {
		world.Receive(g.World, func(item *testpb.Item) error {
			if !d.mended.Load() {
				return errors.New("the shelf broke")
			}
			d.add("kept %s", item.Name)
			return nil
		})
	}}
	arena.kit.Setup = func(s *tactus.Server) { s.AddWorld("vault", vault.constructor(new(record)), oneStanding) }
	play(t, arena, func(t *testing.T, s *stage) {
		d.stage = s
		test(t, d)
	})
}

// park returns all that is parked, once these items are.
func (d depot) park(names ...string) []listedMessage {
	d.t.Helper()
	d.Advance(3 * time.Second)
	d.inTick(func(g *game) {
		for _, name := range names {
			g.SendDurable(world.Address{Kind: "vault", Key: "1"}, &testpb.Item{Name: name})
		}
	})
	d.Advance(20 * time.Second)
	return d.listParked("").Messages
}

type listedMessage struct {
	ID, Type, From, To, Cause                   string
	Seconds                                     float64
	Retrying, Returning, PartlyHandled, Carried bool
}

func (s *stage) listParked(query string) (page struct {
	Messages []listedMessage
	Next     string
}) {
	s.t.Helper()
	must(s.t, json.Unmarshal([]byte(s.askAdmin("GET", "/api/parked?"+query, http.StatusOK)), &page))
	return page
}

// order gives an order for a parked message, and leaves time for it to be carried out.
func (s *stage) order(action, idAndMore string, status int) string {
	s.t.Helper()
	answer := s.askAdmin("POST", "/api/parked/"+action+"?id="+idAndMore, status)
	s.Advance(15 * time.Second)
	return answer
}

func TestTheAdminPortListsCountsAndReadsParkedMessages(t *testing.T) {
	playDepot(t, true, func(t *testing.T, s depot) {
		expect(t, "the gauge at first", s.metric("tactus_parked_messages"), 0)
		all := s.park("lamp", "rope", "axe", "map")
		expect(t, "the gauge", s.metric("tactus_parked_messages"), 4)
		m := all[0]
		expectText(t, m.Cause, "the shelf broke")
		expectBetween(t, "the age", m.Seconds, 10, 20)
		expect(t, "the message", m, listedMessage{
			ID: m.ID, Type: "tactus.test.v1.Item", From: "arena/1", To: "vault/1", Cause: m.Cause, Seconds: m.Seconds, PartlyHandled: true,
		})

		first := s.listParked("limit=2")
		second := s.listParked("limit=2&after=" + url.QueryEscape(strings.ToLower(first.Next)))
		expect(t, "two pages are the whole", slices.Equal(append(first.Messages, second.Messages...), all), true)
		expect(t, "what follows the last page", second.Next, "")

		pasted := url.QueryEscape(" " + strings.ToLower(m.ID) + "\r\n")
		expectText(t, s.askAdmin("GET", "/api/parked/message?id="+pasted, http.StatusOK), `"body":{"name":"lamp","weight":"0"}`, `"to":"vault/1"`)
		expectText(t, s.askAdmin("GET", "/api/parked/message?id=NONE", http.StatusNotFound), `No parked message has the id "NONE"`)
	})
}

func TestAnOperatorsOrderForAParkedMessageTakesEffectOnceAndIsLogged(t *testing.T) {
	for action, want := range map[string]struct {
		logged string
		events []string
	}{
		"resend":  {"an operator sent a parked message again", []string{"kept rope"}},
		"return":  {"an operator returned a parked message", []string{"back rope"}},
		"discard": {"an operator discarded a parked message", nil},
	} {
		t.Run(action, func(t *testing.T) {
			playDepot(t, true, func(t *testing.T, s depot) {
				all := s.park("lamp", "rope")
				s.mended.Store(true)
				s.order(action, all[1].ID+"&anyway=yes", http.StatusOK)
				expectText(t, s.order(action, all[1].ID+"&anyway=yes", http.StatusNotFound), "No parked message has the id")

				expectEvents(t, s.seen("kept", "back"), want.events...)
				s.expectLogged(want.logged, all[1].ID, "sender=arena/1", "receiver=vault/1", "from=192.0.2.1")
				expect(t, "the gauge", s.metric("tactus_parked_messages"), 1)
				expect(t, "the message that is left", s.listParked("").Messages[0].ID, all[0].ID)
			})
		})
	}
}

func TestAPartlyHandledMessageMovesOnlyForAnOperatorWhoHasBeenTold(t *testing.T) {
	playDepot(t, false, func(t *testing.T, s depot) {
		id := s.park("lamp")[0].ID
		s.mended.Store(true)
		for _, action := range []string{"resend", "return"} {
			expectText(t, s.order(action, id, http.StatusConflict), "part of its effect", "anyway=yes")
		}
		expect(t, "orders logged", len(s.logged("an operator sent"))+len(s.logged("an operator returned")), 0)

		s.order("return", id+"&anyway=yes", http.StatusOK) // in vain, which undoes nothing
		m := s.listParked("").Messages[0]
		expectText(t, m.Cause, "no world.OnBounce")
		expect(t, "retrying, returning, partly handled", [3]bool{m.Retrying, m.Returning, m.PartlyHandled}, [3]bool{true, true, true})
		s.order("resend", id, http.StatusConflict)
		expectEvents(t, s.seen("kept"))
		s.order("discard", id, http.StatusOK)
	})
}

func TestTheAdminPortDoesNotSendWhatATransferCarriedAgain(t *testing.T) {
	butterfingers := func(g *game) {
		g.OnTransferFailed(func([]*world.Player, proto.Message, *session.Error) { panic("dropped it") })
	}
	kit := tactustest.Config{Server: tactus.Config{Store: store.NewMemory()}, AllowPanics: true, Setup: func(s *tactus.Server) {
		s.AddWorld("cave", script{declare: takeTravellers}.constructor(new(record)), world.Config{})
	}}
	play(t, script{kit: kit, declare: butterfingers}, func(t *testing.T, s *stage) {
		s.Join("arena", "Ann")
		s.inTick(func(g *game) { expect(t, "Transfer", g.transfer(anyCave, &testpb.Item{Name: "bomb"}, "Ann"), nil) })
		s.Advance(10 * time.Second)
		m := s.listParked("").Messages[0]
		expect(t, "carried", m.Carried, true)
		expectText(t, s.order("resend", m.ID+"&anyway=yes", http.StatusConflict), "return it, or discard it")
	})
}

func TestAServerWithoutAStoreListsNoParkedMessages(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		expectText(t, s.askAdmin("GET", "/api/parked", http.StatusOK), `"messages":[]`)
		expectText(t, s.order("discard", "A", http.StatusNotFound), "no store")
	})
}

func TestOnAFullDiskParkedMessagesAreListedAndAnOrderNamesTheCause(t *testing.T) {
	playDepot(t, true, func(t *testing.T, s depot) {
		id := s.park("lamp")[0].ID
		s.disk.failing.Store(true)
		expectText(t, s.order("return", id+"&anyway=yes", http.StatusServiceUnavailable), "not confirmed", "the disk is full")
		s.expectLogged("was not confirmed", id)
		expect(t, "messages listed", len(s.listParked("").Messages), 1)

		s.disk.failing.Store(false)
		s.Advance(time.Minute)
		s.order("return", id+"&anyway=yes", http.StatusOK)
		expectEvents(t, s.seen("back"), "back lamp")
	})
}

// stalledStore answers no save while it is stalled.
type stalledStore struct {
	store.Store
	stalled atomic.Bool
}

func (s *stalledStore) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	for s.stalled.Load() {
		time.Sleep(time.Second)
	}
	return s.Store.Save(ctx, name, epoch, record)
}

func TestAHungStoreShowsInHealthMetricsAndTheInspectorUntilItWorks(t *testing.T) {
	disk := &stalledStore{Store: store.NewMemory()}
	sc := script{world: world.Config{Standing: 1, CheckpointInterval: time.Second}, kit: tactustest.Config{Server: tactus.Config{Store: disk}}}
	play(t, sc, func(t *testing.T, s *stage) {
		defer disk.stalled.Store(false)
		expectWell := func() {
			t.Helper()
			expect(t, "health", s.askAdmin("GET", "/healthz", http.StatusOK), "ok\n")
			expect(t, "the gauge", s.metric("tactus_store_failing"), 0)
			expectText(t, s.askAdmin("GET", "/api/server", http.StatusOK), `"storeOutage":null`)
		}
		s.Advance(3 * time.Second)
		expectWell()
		expect(t, "failed calls at first", s.metric("tactus_failed_store_calls_total"), 0)

		disk.stalled.Store(true)
		s.Advance(time.Minute)
		expectText(t, s.askAdmin("GET", "/healthz", http.StatusOK), "the store is failing", "cause: the store has")
		expect(t, "the gauge", s.metric("tactus_store_failing"), 1)
		expectBetween(t, "failed calls", s.metric("tactus_failed_store_calls_total"), 1, 60)
		var server struct{ StoreOutage struct{ Seconds float64 } }
		must(t, json.Unmarshal([]byte(s.askAdmin("GET", "/api/server", http.StatusOK)), &server))
		expectBetween(t, "the outage's length", server.StoreOutage.Seconds, 40, 60)

		disk.stalled.Store(false)
		s.Advance(30 * time.Second)
		expectWell()
	})
}
