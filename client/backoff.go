package client

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/tactus-go/tactus/session"
)

const (
	// busyPatience is how long Connect and Join go on with a server that is busy.
	busyPatience = 15 * time.Second
	// The pause after a refusal as busy doubles from the first of these to the last.
	firstBackoff, lastBackoff = time.Second, 4 * time.Second
)

// backoff spreads out the attempts of the clients that a server is too busy for.
type backoff time.Duration

// next returns the pause after one more refusal.
func (b *backoff) next() time.Duration {
	*b = backoff(min(max(2*time.Duration(*b), firstBackoff), lastBackoff))
	return jitter(time.Duration(*b))
}

func jitter(d time.Duration) time.Duration { return d/2 + rand.N(d/2) }

func isBusy(err error) bool {
	cause, _ := errors.AsType[*session.Error](err)
	return cause != nil && cause.Code == session.Busy
}
