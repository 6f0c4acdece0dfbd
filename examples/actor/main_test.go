package main

import (
	"context"
	"strings"
	"testing"
	"time"
)

func TestTheShepherdGetsItsAnswer(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var out strings.Builder
	if err := run(ctx, &out); err != nil {
		t.Fatal(err)
	}
	if want := "With Dolly, the pasture has 2 sheep.\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
