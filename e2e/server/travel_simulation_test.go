package server_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

var travelSeeds = flag.Uint64("travel-seeds", 2, "how many seeds the simulation of cut connections runs")

// A seed picks the faults and the play. The order in which goroutines run still varies.
func TestCutConnectionsLoseNoPacketAndNoPlayer(t *testing.T) {
	counts := map[string]int{}
	for seed := range *travelSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { simulateTravel(t, seed, counts) })
	}
	t.Log(counts)
	for _, what := range []string{"resumes", "failed transfers", "leaves: transferred", "leaves: left"} {
		if counts[what] == 0 {
			t.Errorf("the simulation had no %s", what)
		}
	}
}

func simulateTravel(t *testing.T, seed uint64, counts map[string]int) {
	c := &census{travellers: map[string]*traveller{}, stays: map[string][]*stay{}, handled: map[string]uint32{}, counts: counts}
	kit := withLimits(session.Limits{ResumeTimeout: time.Hour})
	if kit.Seed = seed; seed%2 == 1 {
		kit.Server.Store = &laggingStore{Store: store.NewMemory(), slowKind: innKinds[0]}
	}
	kit.Setup = func(s *tactus.Server) {
		for i, kind := range innKinds {
			s.AddWorld(kind, c.newInn, world.Config{TickRate: 20, Capacity: 3, EmptyTimeout: time.Second, Seed: 2*seed + uint64(i) + 1})
		}
	}
	tactustest.Run(t, kit, func(t *testing.T, s *tactustest.Server) {
		c.t = t
		random := rand.New(rand.NewPCG(seed, 0))
		for i := range 6 {
			v := newTraveller(t, s, i, random)
			defer v.Close()
			c.travellers[v.name] = v
		}
		c.storm(random)
		c.check(s)

		for _, v := range c.travellers {
			v.Close()
		}
		s.Advance(15 * time.Second)
		now := s.Stats()
		expect(t, "connections, sessions, players and worlds", [4]int{now.Connections, now.Sessions, now.Players, now.Worlds}, [4]int{})
		for name := range c.travellers {
			expect(t, "joins without a leave, of "+name, len(c.placesOf(name)), 0)
		}
	})
}

func newTraveller(t *testing.T, s *tactustest.Server, i int, random *rand.Rand) *traveller {
	v := &traveller{
		t: t, name: fmt.Sprint("traveller ", i), link: s.Network(linkUp).(*netsim.Link),
		faults: netsim.Faults{Latency: time.Millisecond + upTo(random, 50*time.Millisecond), Loss: random.Float64() / 20, Reorder: 0.05},
		cuts:   make(chan struct{}, 1), heard: map[string]uint32{},
	}
	transport := []client.Transport{client.QUIC, client.WebTransport, client.WebSocket}[i%3]
	var err error
	v.Client, err = client.Connect(t.Context(), tactustest.Addr, client.Config{Name: v.name, Transport: transport, Network: v, ReconnectTimeout: time.Hour})
	must(t, err)
	v.listen()
	v.link.Set(v.faults)
	return v
}

// storm lets the travellers roam for a while, and then waits until all is calm and delivered.
func (c *census) storm(random *rand.Rand) {
	ctx, cancel := context.WithTimeout(c.t.Context(), 5*time.Minute)
	defer cancel()
	storm, calm := context.WithCancel(ctx)
	var running sync.WaitGroup
	for i := range len(c.travellers) {
		v, seed := c.travellers[fmt.Sprint("traveller ", i)], random.Uint64()
		running.Go(func() { v.breakLink(storm, rand.New(rand.NewPCG(seed, 1))) })
		running.Go(func() { expect(c.t, "the error of "+v.name, v.roam(ctx, storm, rand.New(rand.NewPCG(seed, 2))), nil) })
	}
	time.Sleep(20 * time.Second)
	c.mu.Lock()
	c.calm = true
	c.mu.Unlock()
	calm()
	running.Wait()

	time.Sleep(5 * time.Second) // for the last transfers
	for _, v := range c.travellers {
		v.link.Set(netsim.Faults{Latency: time.Millisecond})
		must(c.t, v.Flush(ctx))
	}
	time.Sleep(time.Second) // for the views that follow the last resumes
	for _, v := range c.travellers {
		must(c.t, v.Update())
	}
}

func (c *census) placesOf(name string) (places []world.Address) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.stays[name] {
		if !s.over {
			places = append(places, s.at)
		}
	}
	return places
}

func (c *census) check(s *tactustest.Server) {
	expect(c.t, "players", s.Stats().Players, len(c.travellers))
	for name, v := range c.travellers {
		shown, _ := v.World()
		expect(c.t, "the places of "+name, fmt.Sprint(c.placesOf(name)), fmt.Sprint([]world.Address{{Kind: shown.Kind, Key: shown.Key}}))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, v := range c.travellers {
		expect(c.t, "packets handled, of "+name, c.handled[name], v.sent)
		expect(c.t, "echoes for "+name, v.echoed, v.sent)
		for _, s := range c.stays[name] {
			if s.occupied || !s.over || v.heard[s.id] > 0 { // a transfer that was refused or not followed sends nothing
				expect(c.t, "packets for "+name+" in "+s.id, v.heard[s.id], s.sent)
			}
		}
		c.counts["resumes"] += v.resumes
		c.counts["packets"] += int(v.sent)
	}
}
