package loadtest

import (
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestDialsTakeTurnsUnlessTheServerIsMissing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoor(2)
		tenDials := func(outcome error) time.Duration {
			var dials sync.WaitGroup
			began := time.Now()
			for range 10 {
				dials.Go(func() {
					_ = d.pass(t.Context(), func() error {
						time.Sleep(time.Second)
						return outcome
					})
				})
			}
			dials.Wait()
			return time.Since(began)
		}
		missing := errors.New("no answer")
		if took := tenDials(missing); took != 2*time.Second {
			t.Errorf("with no server they took %v, want 2s", took)
		}
		tenDials(nil)
		if took := tenDials(missing); took != 5*time.Second {
			t.Errorf("once the server was found they took %v, want 5s", took)
		}
	})
}
