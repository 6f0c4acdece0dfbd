package bots

import "sync"

// maxLogins is how many bots log in at once. Each login writes to the server's store, and has a deadline.
const maxLogins = 4

// door lets a few bots log in at a time. If the first to finish has failed, the
// server is probably not there, and the rest do not queue to hear the same.
type door struct {
	turns, open chan struct{}
	first       sync.Once
}

func newDoor() *door { return &door{turns: make(chan struct{}, maxLogins), open: make(chan struct{})} }

func (d *door) pass(login func() (*bot, error)) (*bot, error) {
	select {
	case d.turns <- struct{}{}:
		defer func() { <-d.turns }()
	case <-d.open:
	}
	b, err := login()
	d.first.Do(func() {
		if err != nil {
			close(d.open)
		}
	})
	return b, err
}
