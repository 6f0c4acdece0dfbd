package main

import (
	"context"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/examples/tables/pb"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
)

func TestAnnOvertakesBo(t *testing.T) {
	var out strings.Builder
	err := run(t.Context(), &out)
	if want := "Bo is number 1 of 1.\nAnn is number 2 of 2.\nAnn is number 1 of 2.\n"; err != nil || out.String() != want {
		t.Errorf("got %q, want %q: %v", out.String(), want, err)
	}
}

func ask[Answer proto.Message](t *testing.T, s *tactustest.Server, question proto.Message) (answer Answer) {
	t.Helper()
	err := s.Await(func(ctx context.Context) (err error) {
		answer, err = tactus.Ask[Answer](ctx, s.Server, weekly, question)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestAResetThatFallsIntoDowntimeCrownsWhoWasFirst(t *testing.T) {
	config := tactustest.Config{Setup: setup, Server: tactus.Config{Store: store.NewMemory()}}
	tactustest.Run(t, config, func(t *testing.T, s *tactustest.Server) {
		ask[*pb.Rank](t, s, &pb.Won{Player: "Bo", Points: 5})
		s.Advance(time.Second)
		ask[*pb.Rank](t, s, &pb.Won{Player: "Ann", Points: 5})
		for _, c := range []struct {
			downtime time.Duration
			champion string
		}{{30 * 24 * time.Hour, "Bo"}, {time.Hour, ""}} {
			s.Crash()
			time.Sleep(c.downtime) // virtual
			s.Start()
			s.Advance(time.Second)
			if got := ask[*name](t, s, &pb.GetChampion{}).GetValue(); got != c.champion {
				t.Errorf("the champion is %q, want %q", got, c.champion)
			}
		}
	})
}
