package driver

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/tactus-go/tactus/store"
)

const holdCheckInterval = time.Second

// Holder describes this process to the servers that it keeps away.
func Holder() string {
	host, _ := os.Hostname() // the process alone is still of use
	return fmt.Sprintf("process %d on %s", os.Getpid(), host)
}

// Hold returns the hold for a lock that has been taken, and calls check each second.
// It calls unlock once: when check fails, when the hold is released, or when the life ends.
func (l *Life) Hold(check func() error, unlock func()) store.Hold {
	ctx, release := context.WithCancel(l.ctx)
	h := hold{lost: make(chan struct{}), release: release}
	l.Go(func(context.Context) {
		defer close(h.lost)
		defer unlock()
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(holdCheckInterval):
				if check() != nil {
					return
				}
			}
		}
	})
	return h
}

type hold struct {
	lost    chan struct{}
	release func()
}

func (h hold) Lost() <-chan struct{} { return h.lost }

func (h hold) Release() {
	h.release()
	<-h.lost
}
