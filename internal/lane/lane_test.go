package lane

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/internal/stats"
)

// pair is both ends of a lane.
type pair struct {
	server   *Lane
	client   *Client
	counters stats.Counters // the server's
}

func connect(t *testing.T, feature string, serverSocket, clientSocket net.PacketConn, atServer, atClient func([]byte)) *pair {
	p := new(pair)
	port, rest := NewPort(serverSocket, &p.counters)
	offer := port.Open([]string{feature}, Owner{Counters: &p.counters, Receive: atServer})
	p.server, p.client = offer.Lane, accept(t, offer, Owner{Counters: new(stats.Counters), Receive: atClient})
	var running sync.WaitGroup
	running.Go(func() { _, _, _ = rest.ReadFrom(make([]byte, 1500)) })
	running.Go(func() { p.client.Run(clientSocket, serverSocket.LocalAddr().(*net.UDPAddr)) })
	t.Cleanup(func() {
		p.client.Close()
		p.server.Close()
		port.Close()
		_ = rest.Close()
		running.Wait()
	})
	return p
}

// simulated is a pair on virtual time. Its client counts bytes by the first of each message.
type simulated struct {
	*pair
	link *netsim.Link
	got  [2]atomic.Int64
}

func simulate(t *testing.T, faults netsim.Faults, test func(*testing.T, *simulated)) {
	synctest.Test(t, func(t *testing.T) {
		network := netsim.New(1)
		s := &simulated{link: network.NewLink(faults)}
		server, _, err := network.Listen("127.0.0.1:4433")
		check(t, err)
		client, err := s.link.ListenUDP()
		check(t, err)
		s.pair = connect(t, FeatureCM, server, client, func([]byte) {}, func(m []byte) { s.got[m[0]].Add(int64(len(m))) })
		time.Sleep(3 * time.Second)
		test(t, s)
	})
}

// push has the server offer so many kilobytes of each class at 60 Hz, and returns how many a second have arrived.
func (s *simulated) push(d time.Duration, kilobytes ...int) (rates [2]int) {
	for range d / (time.Second / 60) {
		for class, n := range kilobytes {
			for ; n > 0 && s.server.Working() && s.server.Affords(Class(class)); n-- {
				s.server.Send(Class(class), append([]byte{byte(class)}, padding[:999]...))
			}
		}
		s.client.Send(State, []byte("report"))
		time.Sleep(time.Second / 60)
	}
	for class := range rates {
		rates[class] = int(float64(s.got[class].Swap(0)) / d.Seconds() / 1000)
	}
	return rates
}

func expectBetween(t *testing.T, what string, got, lowest, highest int) {
	t.Helper()
	if t.Logf("%s: %d", what, got); got < lowest || got > highest {
		t.Errorf("%s: got %d, want from %d to %d", what, got, lowest, highest)
	}
}

func TestAnIdleLaneKeepsWorkingWhateverTheRoundTrip(t *testing.T) {
	for _, latency := range []time.Duration{time.Millisecond, 100 * time.Millisecond, 500 * time.Millisecond} {
		simulate(t, netsim.Faults{Latency: latency}, func(t *testing.T, s *simulated) {
			time.Sleep(3 * time.Minute) // the stamps wrap
			s.push(time.Second, 1)
			if fallbacks := s.counters.LaneFallbacks.Load(); !s.server.Working() || !s.client.Working() || fallbacks > 0 {
				t.Errorf("at %v: the ends work: %v and %v, after %d fallbacks", latency, s.server.Working(), s.client.Working(), fallbacks)
			}
		})
	}
}

func TestALaneDoesNotWorkOnAPathThatLosesLargePackets(t *testing.T) {
	simulate(t, netsim.Faults{Latency: time.Millisecond, MTU: 1000}, func(t *testing.T, s *simulated) {
		if s.server.Working() || s.client.Working() {
			t.Error("it works")
		}
	})
}

func TestTheServerStopsWhenAcksDoAndGoesOnWhenTheyAreBack(t *testing.T) {
	simulate(t, netsim.Faults{Latency: 10 * time.Millisecond}, func(t *testing.T, s *simulated) {
		s.link.Set(netsim.Faults{Down: true})
		if s.push(800*time.Millisecond, 1); s.server.Working() || s.client.Working() {
			t.Error("it still works")
		}
		time.Sleep(time.Minute)
		s.link.Set(netsim.Faults{Latency: 10 * time.Millisecond})
		for !s.server.Working() {
			s.push(100*time.Millisecond, 1)
		}
		expectBetween(t, "kB/s afterwards", s.push(time.Second, 1)[State], 58, 62)
	})
}

func TestTheRateFollowsThePath(t *testing.T) {
	const latency, megabit = 20 * time.Millisecond, 125_000
	for name, c := range map[string]struct {
		faults          netsim.Faults
		lowest, highest int // kB/s, of 1,200 offered
	}{
		"a wide path":     {netsim.Faults{Latency: latency}, 1190, 1210},
		"a longer route":  {netsim.Faults{Latency: 150 * time.Millisecond}, 1000, 1210},
		"a radio's loss":  {netsim.Faults{Latency: latency, Jitter: latency, Loss: 0.02}, 1000, 1200},
		"heavy loss":      {netsim.Faults{Latency: latency, Loss: 0.3}, 8, 30},
		"a deep queue":    {netsim.Faults{Latency: latency, Bandwidth: megabit, Queue: 5 * time.Second}, 95, 125},
		"a shallow queue": {netsim.Faults{Latency: latency, Bandwidth: megabit, Queue: 40 * time.Millisecond}, 70, 125},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, netsim.Faults{Latency: latency}, func(t *testing.T, s *simulated) {
				s.link.Set(c.faults)
				s.push(20*time.Second, 20)
				before := s.nextIndex()
				rate := s.push(10*time.Second, 20)[State]
				expectBetween(t, "kB/s", rate, c.lowest, c.highest)
				lost := 100 - 100*10*rate/int(s.nextIndex()-before)
				expectBetween(t, "percent lost", lost, -3, int(100*c.faults.Loss)+15)
			})
		})
	}
}

func (s *simulated) nextIndex() uint64 {
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	return s.server.sent.next
}

func TestNeitherClassStarvesTheOther(t *testing.T) {
	simulate(t, netsim.Faults{Latency: 20 * time.Millisecond, Bandwidth: 125_000, Queue: 5 * time.Second}, func(t *testing.T, s *simulated) {
		s.push(10*time.Second, 20, 20)
		for _, rate := range s.push(10*time.Second, 20, 20) {
			expectBetween(t, "kB/s", rate, 45, 65)
		}
	})
}
