package swarm

import (
	"context"
	"maps"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/bench/arena"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
)

// smallField is the field scenario with few enough entities for a quick test.
func smallField() arena.Scenario {
	return arena.Scenario{Name: "field", Worlds: 1, Players: 3, NPCs: 200, Radius: 250}
}

func serve(t *testing.T, scenario arena.Scenario, sendHz int, test func(*testing.T, *tactustest.Server, Config)) {
	t.Helper()
	setup := func(s *tactus.Server) { arena.Add(s, scenario, sendHz, "") }
	tactustest.Run(t, tactustest.Config{Setup: setup}, func(t *testing.T, s *tactustest.Server) {
		test(t, s, Config{
			Scenario: scenario, Addrs: []string{tactustest.Addr}, Transport: client.QUIC, Clients: 3,
			Network: s.Network(tactustest.Link{Latency: time.Millisecond}),
		})
	})
}

// run connects a swarm, has it do something while the server's time passes, and returns its report.
func run(t *testing.T, server *tactustest.Server, config Config, do func(context.Context, *Swarm)) (report Report) {
	t.Helper()
	err := server.Await(func(ctx context.Context) error {
		s, err := Connect(ctx, config)
		if err != nil {
			return err
		}
		defer s.Close()
		do(ctx, s)
		report = s.Report()
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func playAndVerify(ctx context.Context, s *Swarm) {
	s.Measure(ctx, time.Second/2)
	s.Verify(ctx)
}

func TestTheReportCountsTheBotsOnTheLane(t *testing.T) {
	serve(t, smallField(), 60, func(t *testing.T, s *tactustest.Server, config Config) {
		for noLane, want := range map[bool]int{false: 3, true: 0} {
			config.NoLane = noLane
			report := run(t, s, config, func(ctx context.Context, s *Swarm) { s.Measure(ctx, time.Second/2) })
			if report.Lane != want {
				t.Errorf("with NoLane %v, %d are on the lane", noLane, report.Lane)
			}
		}
	})
}

func TestBotsThatReadNoEntitiesAreSentAsMuchAsThoseThatDo(t *testing.T) {
	var reports [2]Report
	for i := range reports {
		serve(t, arena.Scenarios()[0], 60, func(t *testing.T, s *tactustest.Server, config Config) {
			config.Decode = i == 1
			reports[i] = run(t, s, config, func(ctx context.Context, s *Swarm) { s.Measure(ctx, 2*time.Second) })
		})
	}
	blind, seeing := reports[0], reports[1]
	if ratio := blind.BytesPerClientSec / seeing.BytesPerClientSec; math.Abs(ratio-1) > 0.1 || math.Abs(blind.InputHz-seeing.InputHz) > 1 {
		t.Errorf("got %+v, against %+v", blind, seeing)
	}
}

// On virtual time no work takes any, so this finds only a wait, as for an ack or a timer.
func TestNoTransportHoldsAnInputOrItsSnapshotBack(t *testing.T) {
	for _, transport := range []client.Transport{client.QUIC, client.WebTransport, client.WebSocket} {
		for _, latency := range []int{1, 2, 4, 7} { // each gives the inputs another phase
			serve(t, arena.Scenarios()[0], 60, func(t *testing.T, s *tactustest.Server, config Config) {
				config.Transport, config.NoLane = transport, true
				config.Network = s.Network(tactustest.Link{Latency: time.Duration(latency) * time.Millisecond})
				report := run(t, s, config, func(ctx context.Context, s *Swarm) { s.Measure(ctx, time.Second) })
				if wait := report.InputAckP50Ms - 2*float64(latency); wait < -1 || wait > 17.5 {
					t.Errorf("over %s, at a latency of %d ms, an input waits %v ms: more than for its tick", transport, latency, wait)
				}
			})
		}
	}
}

func TestEveryScenarioVerifiesOverALossyLink(t *testing.T) {
	for _, scenario := range arena.Scenarios() {
		t.Run(scenario.Name, func(t *testing.T) {
			serve(t, scenario, 60, func(t *testing.T, s *tactustest.Server, config Config) {
				config.Clients, config.Decode = 10, true
				config.Network = s.Network(tactustest.Link{Latency: 20 * time.Millisecond, Loss: 0.05})
				report := run(t, s, config, playAndVerify)
				least := map[string]int{"crowd": 10 * 10, "field": 200, "rooms": 8*8 + 2*2}[scenario.Name]
				if report.Clients != 10 || report.Checked < least || report.Mismatches != 0 {
					t.Errorf("got %+v, want 10 clients, at least %d checked and no mismatch", report, least)
				}
			})
		})
	}
}

func TestVerifyCatchesAServerThatShowsTooLittle(t *testing.T) {
	serve(t, smallField(), 60, func(t *testing.T, s *tactustest.Server, config Config) {
		config.Scenario.Radius, config.Decode = 1000, true
		if report := run(t, s, config, playAndVerify); report.Mismatches == 0 || report.Mismatches >= report.Checked {
			t.Errorf("got %+v, want only the far entities to mismatch", report)
		}
	})
}

func TestRatesCoverOnlyTheMeasuredTime(t *testing.T) {
	serve(t, smallField(), 20, func(t *testing.T, s *tactustest.Server, config Config) {
		report := run(t, s, config, func(ctx context.Context, s *Swarm) {
			s.Play(ctx, time.Second)
			s.Measure(ctx, 2*time.Second)
			s.Play(ctx, time.Second)
		})
		for key, figure := range map[string]struct{ got, want float64 }{
			"tickHz": {report.TickHz, 60}, "sendHz": {report.SendHz, 20}, "inputHz": {report.InputHz, 60}, "maxGapMs": {report.MaxGapMs, 50},
		} {
			if math.Abs(figure.got-figure.want) > figure.want/20 {
				t.Errorf("%s is %v, want %v", key, figure.got, figure.want)
			}
		}
		// An input waits for the next of 20 snapshots a second.
		if report.InputAckP50Ms < 17 || report.InputAckP99Ms <= report.InputAckP50Ms || report.InputAckP99Ms > 90 {
			t.Errorf("inputs were acknowledged after %v ms, and %v ms at p99", report.InputAckP50Ms, report.InputAckP99Ms)
		}
		if report.BytesPerClientSec == 0 {
			t.Error("no bytes were counted")
		}
	})
}

func TestBotsTryTheNextAddress(t *testing.T) {
	serve(t, smallField(), 60, func(t *testing.T, s *tactustest.Server, config Config) {
		config.Addrs = []string{"127.0.0.1:9", tactustest.Addr}
		if report := run(t, s, config, func(context.Context, *Swarm) {}); report.Clients != 3 {
			t.Errorf("got %+v, want 3 clients", report)
		}
	})
}

func TestConnectFailsOnAServerOfAnotherScenario(t *testing.T) {
	serve(t, smallField(), 60, func(t *testing.T, s *tactustest.Server, config Config) {
		config.Scenario.Name = "crowd"
		err := s.Await(func(ctx context.Context) error {
			_, err := Connect(ctx, config)
			return err
		})
		if err == nil || !strings.Contains(err.Error(), "crowd") {
			t.Errorf("got %v, want an error that names the scenario", err)
		}
	})
}

func TestBotsOutliveACrash(t *testing.T) {
	for name, c := range map[string]struct {
		store       store.Store
		least, most uint64
	}{"with a store": {store.NewMemory(), 0, 60}, "without": {nil, 140, 150}} {
		t.Run(name, func(t *testing.T) {
			setup := func(s *tactus.Server) { arena.Add(s, smallField(), 60, "") }
			tactustest.Run(t, tactustest.Config{Setup: setup, Server: tactus.Config{Store: c.store}}, func(t *testing.T, s *tactustest.Server) {
				reports := playBeside(t, Config{
					Scenario: smallField(), Addrs: []string{tactustest.Addr}, Transport: client.QUIC, Clients: 3, Decode: true,
					Network: s.Network(tactustest.Link{}),
				}, 10*time.Second)
				s.Advance(2500 * time.Millisecond)
				s.Crash()
				s.Start()
				s.Until("the bots report", func() bool { return len(reports) > 0 })
				report := <-reports
				if report.Clients != 3 || report.Checked == 0 || report.Mismatches != 0 || report.RewoundTicks < c.least || report.RewoundTicks > c.most {
					t.Errorf("got %+v, want 3 clients, no mismatch, and %d to %d ticks rewound", report, c.least, c.most)
				}
			})
		})
	}
}

// playBeside has a swarm measure, and verify if it decodes, while the test goes on.
func playBeside(t *testing.T, config Config, d time.Duration) <-chan Report {
	reports := make(chan Report, 1)
	go func() {
		var report Report
		defer func() { reports <- report }()
		s, err := Connect(t.Context(), config)
		if err != nil {
			t.Error(err)
			return
		}
		defer s.Close()
		if s.Measure(t.Context(), d); config.Decode {
			s.Verify(t.Context())
		}
		report = s.Report()
	}()
	return reports
}

func TestMeasuringEndsWhenEveryBotIsClosed(t *testing.T) {
	serve(t, smallField(), 60, func(t *testing.T, s *tactustest.Server, config Config) {
		reports := playBeside(t, config, time.Hour)
		s.Advance(time.Second)
		if err := s.Shutdown(); err != nil {
			t.Fatal(err)
		}
		s.Until("the bots report", func() bool { return len(reports) > 0 })
		report := <-reports
		if report.Clients != 0 || report.TickHz < 55 || !maps.Equal(report.CloseReasons, map[string]int{"Server shutting down": 3}) {
			t.Errorf("got %+v, want the rates until the shutdown, and its reason three times", report)
		}
	})
}
