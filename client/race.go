package client

import (
	"context"

	"github.com/tactus-go/tactus/internal/transport"
)

// attempt is the dialling of one lead.
type attempt struct {
	lead
	conn transport.Conn
	err  error
	// spare says that it was dialled ahead, so the server may have dropped it since.
	spare bool
}

// hangUp closes the connection, if there is one. It has said nothing.
func (a *attempt) hangUp() {
	if a != nil && a.err == nil {
		_ = a.conn.Close()
	}
}

// race dials several leads at once, so that one that hangs holds up no other.
// It belongs to one goroutine.
type race struct {
	config transport.DialConfig
	// finished gives each attempt once. Its receiver passes it to forget.
	finished chan *attempt
	running  map[*attempt]context.CancelFunc
}

func newRace(config transport.DialConfig) race {
	return race{config: config, finished: make(chan *attempt), running: map[*attempt]context.CancelFunc{}}
}

func (r race) start(ctx context.Context, to lead) {
	a := &attempt{lead: to}
	ctx, r.running[a] = context.WithCancel(ctx)
	config := r.config
	config.Kind = to.kind
	go func() {
		a.conn, a.err = transport.Dial(ctx, to.node.String(), config)
		r.finished <- a
	}()
}

// enter adds an attempt that has finished already.
func (r race) enter(a *attempt) {
	r.running[a] = func() {}
	go func() { r.finished <- a }()
}

func (r race) forget(a *attempt) {
	r.running[a]()
	delete(r.running, a)
}

func (r race) isDialling(node transport.Node) bool {
	for a := range r.running {
		if a.node == node {
			return true
		}
	}
	return false
}

// abandon ends the attempts that are under way, and returns them.
func (r race) abandon() (abandoned []*attempt) {
	for _, cancel := range r.running {
		cancel()
	}
	for len(r.running) > 0 {
		a := <-r.finished
		r.forget(a)
		a.hangUp()
		abandoned = append(abandoned, a)
	}
	return abandoned
}
