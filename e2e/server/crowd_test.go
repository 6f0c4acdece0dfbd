package server_test

import (
	"context"
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
)

// seatCrowd seats clients that share one address, no faster than that may connect.
func (s *stage) seatCrowd(size, perSecond int, config client.Config) (crowd []*client.Client) {
	s.t.Helper()
	config.Network = s.Network(tactustest.Link{})
	for range size {
		must(s.t, s.Await(func(ctx context.Context) error {
			c, err := client.Connect(ctx, tactustest.Addr, config)
			if err != nil {
				return err
			}
			crowd = append(crowd, c)
			s.t.Cleanup(c.Close)
			return c.Join(ctx, session.Target{Kind: "arena"})
		}))
		s.Advance(time.Second / time.Duration(perSecond))
	}
	return crowd
}

func TestNoSeatRunsOutWhileItsClientWaitsItsTurnAfterACrash(t *testing.T) {
	var sc script
	sc.world.TickRate = 1
	sc.kit.Server.Limits = session.Limits{ConnectionRate: 1, ResumeTimeout: 10 * time.Second}
	playSaved(t, sc, func(t *testing.T, s *stage, _ *shelf) {
		crowd := s.seatCrowd(30, 1, client.Config{Transport: client.QUIC, ReconnectTimeout: 10 * time.Second})
		s.Advance(2 * time.Second)
		s.Crash()
		s.Start()
		s.Advance(30 * time.Second)
		for _, c := range crowd {
			must(t, c.Err())
		}
		expectEvents(t, s.seen("leave"))
		expect(t, "returns", len(s.seen("return")), len(crowd))
		expect(t, "connections spent on a refused resume", s.Stats().Closed["bad_resume"], 0)
	})
}

func TestRefusalsThatNeverEndHoldASeatForFourTimesAsLong(t *testing.T) {
	var sc script
	sc.kit.Server.Limits = session.Limits{MaxConnectionsPerAddress: 1, ResumeTimeout: 10 * time.Second}
	play(t, sc, func(t *testing.T, s *stage) {
		config := client.Config{Network: s.Network(tactustest.Link{})}
		connect := func(ctx context.Context) error {
			c, err := client.Connect(ctx, tactustest.Addr, config)
			if err == nil {
				t.Cleanup(c.Close)
			}
			return err
		}
		must(t, s.Await(connect))
		s.Join("arena", "Ann").SetLink(linkDown)
		s.Until("Ann is away", func() bool { return len(s.seen("drop")) > 0 })
		dropped := time.Now()
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go func() {
			for ctx.Err() == nil {
				_ = connect(ctx) // its address is full
			}
		}()
		s.Until("Ann has left", func() bool { return len(s.seen("leave")) > 0 })
		expect(t, "her time away", time.Since(dropped).Round(time.Second), 40*time.Second)
	})
}
