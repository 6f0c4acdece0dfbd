package actors

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/store"
)

// joining is claimed by one node at a time, so that two cannot both be the first.
var joining = post.Address{Kind: "tactus.joining"}

// Store returns the node's store, or nil.
func (n *Node) Store() store.Store { return n.config.Store }

// Persist repeats a use of the node's store while it fails for a cause that may pass.
func (n *Node) Persist(ctx context.Context, use func(context.Context) error) error {
	return n.custody.Persist(ctx, use)
}

// takeStore is for a node that is in no cluster.
func (n *Node) takeStore(ctx context.Context) error {
	if n.custody == nil {
		return nil
	}
	return n.take(ctx, rand.Text(), "")
}

// take joins a term or, with "", begins one.
func (n *Node) take(ctx context.Context, group, term string) error {
	if term == "" {
		if err := n.config.CheckFirst(ctx); err != nil {
			return err
		}
	}
	return n.custody.Take(ctx, group, term)
}

// shareStore makes the node a member, if its store is that of the members before it.
func (n *Node) shareStore(ctx context.Context) error {
	var turn *hold
	n.inspect(func(d *directoryActor) { turn = d.hold(joining) })
	defer n.later(func(d *directoryActor) { d.unhold(turn, true) })
	if err := n.awaitTurn(ctx); err != nil {
		return fmt.Errorf("join the cluster: %w", err)
	}
	var term, other string
	n.inspect(func(d *directoryActor) {
		if len(d.Members) > 0 {
			term, other = d.Members[0].GetTerm(), d.Members[0].GetUrl()
		}
	})
	switch {
	case other != "" && term == "" && n.custody != nil:
		return fmt.Errorf("the node at %s has no store, or runs a release that keeps it in an older format: "+
			"give every node the same store, and stop them all before you upgrade", other)
	case term != "" && n.custody == nil:
		return fmt.Errorf("the node at %s has a store, and this one has none: give every node the same", other)
	case n.custody != nil:
		if err := n.custody.Find(ctx, func() bool { return n.askForTouch(ctx) }); err != nil {
			return err
		}
		group := sha256.Sum256(n.membership.Secret())
		if err := n.take(ctx, hex.EncodeToString(group[:16]), term); err != nil {
			return err
		}
		go n.leaveIfOusted()
	}
	return n.announce(ctx, false)
}

// askForTouch reports whether a member has left a mark in its store. They may all have just died.
func (n *Node) askForTouch(ctx context.Context) bool {
	var replies chan *meshpb.Reply
	n.inspect(func(d *directoryActor) {
		replies = make(chan *meshpb.Reply, len(d.Members))
		for _, m := range d.Members {
			d.ask(m.GetId(), &meshpb.Envelope{Content: &meshpb.Envelope_Touch{Touch: true}}, commitTimeout, func(r *meshpb.Reply) { replies <- r })
		}
	})
	for range cap(replies) {
		select {
		case r := <-replies:
			if r.GetRefusal() == nil {
				return true
			}
		case <-ctx.Done():
		}
	}
	return false
}

func (n *Node) touchFor(asker *meshpb.Asker) {
	reply := new(meshpb.Reply)
	if n.custody == nil || n.custody.Touch(n.serving) != nil {
		reply = refusedWith(errBusy)
	}
	n.later(func(d *directoryActor) { d.answer(asker, reply) })
}

func (n *Node) awaitTurn(ctx context.Context) error {
	for {
		attempt, cancel := context.WithTimeout(ctx, 2*commitTimeout)
		mine, err := n.claim(attempt, joining, 0)
		cancel()
		if mine || err != nil {
			return err
		}
		if !pause(ctx, retryPause) {
			return ctx.Err()
		}
	}
}

func (n *Node) leaveIfOusted() {
	if wait(n.serving, n.custody.Ousted()) {
		n.membership.Leave()
	}
}

// run tells this life of the node from every other whose worlds may still be running, or be in the store.
func (n *Node) run() string {
	if n.membership == nil && n.custody != nil {
		return strconv.FormatUint(n.custody.Epoch(), 10)
	}
	return n.self
}
