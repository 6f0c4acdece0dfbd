package service_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

var seeds = flag.Uint64("seeds", 4, "how many seeds the simulation of trade runs")

// A seed picks the trades and the faults. The order in which goroutines draw them is the
// scheduler's, so a seed that has failed may need several runs to fail again.
func TestTheTotalOfGoldNeverChanges(t *testing.T) {
	events, ran := map[string]int{}, uint64(0)
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			ran++
			m := &market{random: rand.New(rand.NewPCG(seed, 0)), places: []world.Address{nowhere}, events: events}
			store := newFaultyStore()
			config := tactustest.Config{Setup: m.setup, Server: tactus.Config{Store: store}, Seed: seed}
			tactustest.Run(t, config, func(t *testing.T, s *tactustest.Server) {
				for range 2 {
					m.trade(t, s, store)
					audit(t, s, store)
				}
				s.Crash()
				s.Start()
				audit(t, s, store)
				must(t, s.Shutdown())
				store.expectEmptyLedgers(t)
			})
		})
	}
	t.Log(events)
	for _, event := range []string{
		"town to camp", "camp to town", "town to bank", "bank to town", "bank to bank", "courier to camp", "carried", "carried back",
		"bounced to a world: refused", "bounced to a world: unknown_world", "bounced to a world: world_ended", "bounced to a bank",
		"returned to a world that had ended",
	} {
		if ran >= 4 && events[event] == 0 {
			t.Errorf("no gold was %q", event)
		}
	}
}

// trade runs the market on a bad store through several lives of the server.
func (m *market) trade(t *testing.T, s *tactustest.Server, store *faultyStore) {
	failedLast := map[string]bool{}
	store.misbehave(func(call string) mishap {
		// A server that cannot list its store, or claim a standing world, does not start.
		fails := m.roll(6) == 0 && call != "active" && (!failedLast[call] || !strings.HasPrefix(call, "claim world"))
		failedLast[call] = fails
		return mishap{delay: time.Duration(m.roll(20)*m.roll(20)) * time.Millisecond, fails: fails, committed: m.roll(2) == 0}
	})
	m.trading.Store(true)
	for range 5 {
		p, err := s.Connect(client.Config{ReconnectTimeout: -1})
		must(t, err)
		p.SetFrameRate(0)
		_ = p.Join(session.Target{Kind: "town"}) // the player may have been moved on already
		s.Advance(time.Duration(m.roll(8000)) * time.Millisecond)
		if m.roll(4) == 0 {
			_ = s.Shutdown() // the store may have failed its last checkpoints
		} else {
			s.Crash()
		}
		s.Start()
	}
	s.Advance(time.Duration(m.roll(8000)) * time.Millisecond)
	m.trading.Store(false)
	store.misbehave(nil)
}

// audit waits until the camps have gone and the services rest, and counts the gold.
func audit(t *testing.T, s *tactustest.Server, store *faultyStore) {
	t.Helper()
	s.Advance(40 * time.Second) // the players who are away lose their seats
	for deadline := time.Now().Add(3 * time.Minute); ; s.Advance(time.Second) {
		if stats := s.Stats(); stats.Worlds == towns && stats.Services == 0 {
			break
		} else if time.Now().After(deadline) {
			t.Fatalf("%d worlds and %d services never came to rest", stats.Worlds, stats.Services)
		}
	}
	s.Advance(10 * time.Second) // the towns may owe each other
	total, holders := int64(0), slices.Clone(banks)
	for _, w := range s.Worlds() {
		holders = append(holders, w.Address)
	}
	for _, holder := range holders {
		purse, err := ask[*item](s, holder, new(note))
		must(t, err)
		total += purse.GetWeight()
	}
	if total != towns*townsGold {
		t.Fatalf("there is %d gold, and there was %d", total, towns*townsGold)
	}
	for _, name := range store.names() {
		if len(store.data(name)) > 0 && !strings.Contains(name, "/town/") && !strings.Contains(name, "/bank/") {
			t.Errorf("the store still holds %s", name)
		}
	}
}
