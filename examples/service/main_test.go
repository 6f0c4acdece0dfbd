package main

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
)

func TestAnnGetsHerGold(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var out strings.Builder
	if err := run(ctx, &out); err != nil {
		t.Fatal(err)
	}
	if want := "Ann has 10 gold.\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestAfterACrashTheWalletHoldsWhatTheMineHasPaid(t *testing.T) {
	config := tactustest.Config{Setup: setup, Server: tactus.Config{Store: store.NewMemory()}}
	tactustest.Run(t, config, func(t *testing.T, s *tactustest.Server) {
		ann := s.Join("mine", "Ann")
		mined := client.NewTable[*gold](ann.Client, "mined")
		for _, wait := range []time.Duration{time.Second, time.Millisecond} { // the second dig is not saved in time
			if err := ann.Send(new(dig)); err != nil {
				t.Fatal(err)
			}
			s.Advance(wait)
		}
		s.Crash()
		s.Start()
		s.Advance(10 * time.Second) // Ann's client reconnects by itself

		balance, err := tactustest.Request[*gold](ann, new(checkBalance))
		if err != nil || balance.GetValue() != 10 || mined.First().GetValue() != 10 {
			t.Errorf("the wallet has %v and the mine has paid %v: %v", balance, mined.First(), err)
		}
	})
}
