package nodes_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/mesh/meshtest"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

var chaosSeeds = flag.Uint64("chaos-seeds", 2, "how many seeds each simulation of a cluster runs")

const stormTime, stormPlayers = 25 * time.Second, 5

// A seed picks the faults and the play. The order in which goroutines run still varies.
func TestPlannedMovesLoseRepeatAndReorderNothing(t *testing.T) {
	simulate(t, true, "drains", "restarts", "transfers")
}

func TestTheGoldAddsUpAfterCrashesAndPartitions(t *testing.T) {
	simulate(t, false, "kills", "cuts", "transfers")
}

// storm is one simulation, and what it checks as it goes.
type storm struct {
	*cluster
	planned bool // nothing crashes, and no envelope is lost
	calm    atomic.Bool
	strikes *int // of all the seeds

	lock   sync.Mutex
	counts map[string]int    // of what happened
	last   map[string]uint64 // of each sequence
	lines  map[string]int    // how many of the chat each listener has heard
	heard  map[string]bool
	places []world.Address // to send gold to; some have ended
}

func simulate(t *testing.T, planned bool, wanted ...string) {
	counts, strikes := map[string]int{}, 0
	for seed := range *chaosSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &storm{planned: planned, strikes: &strikes, counts: counts, last: map[string]uint64{}, lines: map[string]int{}, heard: map[string]bool{}}
			for i := range wallets {
				s.places = append(s.places, walletAt(fmt.Sprint(i)))
			}
			run(t, setup{
				seed: seed, size: 3, declare: s.declare, limits: session.Limits{MaxWorldsPerPlayer: 1000},
				town:   world.Config{Standing: standingTowns, Capacity: 4, EmptyTimeout: 2 * time.Second, CheckpointInterval: time.Second},
				before: func(c *cluster) { s.cluster = c },
			}, func(*testing.T, *cluster) { s.blow(newRandom(seed)) })
		})
	}
	t.Log(counts)
	for _, what := range wanted {
		if counts[what] == 0 {
			t.Errorf("the simulation had no %s", what)
		}
	}
}

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

func upTo(random *rand.Rand, d time.Duration) time.Duration {
	return time.Duration(random.Int64N(int64(d)))
}

func (s *storm) blow(random *rand.Rand) {
	for i := range stormPlayers {
		config := client.Config{Name: fmt.Sprint("player ", i), Transport: []client.Transport{client.WebSocket, client.QUIC}[i/4]}
		p, err := s.dial(s.nodes[i%3], config, s.listen)
		must(s.t, err)
		must(s.t, p.Join(s.within(), session.Target{Kind: "town"}))
		in(s.cluster, walletAt("0"), func(w *wallet) { w.Subscribe("chat", p.address()) })
	}
	time.Sleep(frameTime)

	faults := meshtest.Faults{Delay: upTo(random, 30*time.Millisecond), Doubt: random.Float64() / 20}
	if !s.planned {
		faults.Loss = random.Float64() / 30
	}
	s.mesh.Set(faults)
	var running sync.WaitGroup
	sent := make([]uint32, stormPlayers)
	for i, p := range s.players {
		seed := random.Uint64()
		running.Go(func() { sent[i] = s.play(p, seed) })
	}
	seed := random.Uint64()
	running.Go(func() { s.spend(seed) })
	for end := time.Now().Add(stormTime); time.Now().Before(end); time.Sleep(upTo(random, 3*time.Second)) {
		s.strike(random, faults, &running)
	}
	s.calm.Store(true)
	s.mesh.Set(calm)
	running.Wait()
	time.Sleep(30 * time.Second) // for the last repeats

	if s.planned {
		s.checkPackets(sent)
	}
	s.checkSeats()
	s.checkGold()
}

// strike takes a node away and brings it back, or else the registry or the store. Faults may overlap.
func (s *storm) strike(random *rand.Rand, faults meshtest.Faults, running *sync.WaitGroup) {
	live := s.live()
	n, lasts := live[random.IntN(len(live))], upTo(random, 3*meshtest.Lease)
	choice := 3 * *s.strikes % 8 // in turn, so that a few seeds have every sort
	*s.strikes++
	if s.planned {
		choice %= 2
	}
	switch choice {
	case 0:
		if err := s.drain(n); err != nil && s.planned {
			s.t.Errorf("the drain of %s failed: %v", n.name, err)
		}
		s.count("drains")
		fallthrough
	case 1:
		s.shutDown(n)
		s.startAt(n.addr)
		s.count("restarts")
	case 2, 3:
		time.AfterFunc(upTo(random, 300*time.Millisecond), n.kill)
		if other := live[random.IntN(len(live))]; choice == 3 { // in the middle of moves, from it or to it
			if s.shutDown(other); other != n {
				s.startAt(other.addr)
			}
		}
		time.Sleep(300 * time.Millisecond)
		<-n.stopped
		s.startAt(n.addr)
		s.count("kills")
	case 4, 5:
		n.mesh.Cut(true)
		running.Go(func() {
			time.Sleep(lasts)
			n.mesh.Cut(false)
		})
		s.count("cuts")
	case 6:
		s.mesh.Set(meshtest.Faults{Delay: faults.Delay, Away: true})
		time.Sleep(lasts / 2)
		s.mesh.Set(faults)
		s.count("outages of the registry")
	case 7:
		s.vault.away.Store(true)
		time.Sleep(lasts / 2)
		s.vault.away.Store(false)
		s.count("outages of the store")
	}
}

func (s *storm) count(what string) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.counts[what]++
}

// step checks that a sequence counts up by one, unless a crash may have set it back.
func (s *storm) step(sequence string, number uint64) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.planned && number != s.last[sequence]+1 {
		s.t.Errorf("at %v, %s went from %d to %d", time.Now().Format("04:05.000"), sequence, s.last[sequence], number)
	}
	s.last[sequence] = number
}

func (s *storm) hear(listener string, line *testpb.Item) {
	s.lock.Lock()
	defer s.lock.Unlock()
	sequence := fmt.Sprint(listener, " heard ", line.Name)
	event := fmt.Sprint(sequence, " say ", line.Weight)
	if s.planned && s.heard[event] {
		s.t.Errorf("%s twice", event)
	}
	if s.planned && uint64(line.Weight) < s.last[sequence] {
		s.t.Errorf("%s after %d", event, s.last[sequence])
	}
	s.heard[event], s.last[sequence] = true, uint64(line.Weight)
	s.lines[listener]++
	s.counts["lines heard"]++
}

func (s *storm) remember(place world.Address) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if !slices.Contains(s.places, place) {
		s.places = append(s.places, place)
	}
}

func (s *storm) somewhere(choice int) world.Address {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.places[choice%len(s.places)]
}

func (s *storm) checkPackets(sent []uint32) {
	s.lock.Lock()
	defer s.lock.Unlock()
	lines := 0
	for i, p := range s.players {
		expect(s.t, "echoes for "+p.Identity().Name, s.last["the echoes for "+p.Identity().Name], uint64(sent[i]))
		expectEvents(s.t, "what befell "+p.Identity().Name, p.seen("dropped", "back", "left: w", "left: lo"))
		lines += int(sent[i])
	}
	expect(s.t, "listeners", len(s.lines), stormPlayers+standingTowns)
	for listener, heard := range s.lines {
		expect(s.t, "lines heard by "+listener, heard, lines)
	}
}

// checkSeats checks that every player can play, and has no seat but the one that it sees.
func (s *storm) checkSeats() {
	players := slices.Clone(s.players)
	for i, p := range players {
		// A node that shuts down while all the others are dead or cut off is the last, and its word is final.
		if cause, _ := errors.AsType[*session.Error](p.Err()); !s.planned && cause != nil && cause.Code == session.Shutdown {
			p = s.connect(s.live()[0], p.Identity().Name)
			players[i] = p
			s.count("logins after the last node's shutdown")
		}
		expect(s.t, "the error of the last join of "+p.Identity().Name, p.Join(s.within(), session.Target{Kind: "town"}), nil)
		p.flush()
	}
	seats := map[string][]world.Address{}
	for _, at := range s.towns() {
		in(s.cluster, at, func(g *town) {
			for p := range g.Players() {
				seats[p.Name()] = append(seats[p.Name()], at)
			}
		})
	}
	for _, p := range players {
		expect(s.t, "the seats of "+p.Identity().Name, fmt.Sprint(seats[p.Identity().Name]), fmt.Sprint([]world.Address{p.town()}))
	}
}

// checkGold counts once the players have gone, and with them all but the standing towns.
func (s *storm) checkGold() {
	for _, p := range s.players {
		p.Close()
	}
	time.Sleep(10 * time.Second)
	var gold uint32
	for _, at := range append(s.towns(), s.places[:wallets]...) {
		gold += s.goldAt(at)
	}
	expect(s.t, "all the gold", gold, standingTowns*goldPerTown)
	time.Sleep(5 * time.Second)
	expect(s.t, "keys for three members, and the owners and listings of the standing towns", len(s.mesh.Keys()), 3+2*standingTowns)
	var all gauges
	for _, n := range s.live() {
		g := n.gauges()
		all = gauges{all.connections + g.connections, all.sessions + g.sessions, all.players + g.players, all.worlds + g.worlds, all.services + g.services}
	}
	expect(s.t, "the gauges", all, gauges{worlds: standingTowns})
}

func (s *storm) towns() (towns []world.Address) {
	for _, n := range s.live() {
		for _, w := range n.Worlds() {
			towns = append(towns, w.Address)
		}
	}
	return towns
}
