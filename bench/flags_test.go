package main

import (
	"testing"
	"time"
)

func TestSecondsMayHaveAUnit(t *testing.T) {
	for text, want := range map[string]time.Duration{"0.5": time.Second / 2, "2s": 2 * time.Second, "1m": time.Minute, "20ms": 20 * time.Millisecond} {
		if got, err := readSeconds(text); got != want || err != nil {
			t.Errorf("%q is %v, %v", text, got, err)
		}
	}
}
