package monitor

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/governor"
)

// This runs on real time, since on virtual time no goroutine ever waits for a processor.
func TestTheProbeTellsBusyProcessorsFromFreeOnes(t *testing.T) {
	finds := func(what string, holds func(wait time.Duration) bool) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); !holds(probe(time.Now().Add(governor.Window))); {
			if time.Now().After(deadline) {
				t.Fatalf("in a minute it never found that %s", what)
			}
		}
	}
	var stop atomic.Bool
	var spinners sync.WaitGroup
	spin := func(count int) {
		for range count {
			spinners.Go(func() {
				for !stop.Load() { //nolint:revive // it is to take a processor
				}
			})
		}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	defer spinners.Wait()
	defer stop.Store(true)

	spin(1)
	finds("one of two is free", func(wait time.Duration) bool { return wait <= governor.Prompt })
	spin(5)
	finds("neither is", func(wait time.Duration) bool { return wait > governor.Window/2 })
}
