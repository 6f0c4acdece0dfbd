package driver

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/tactus-go/tactus/store"
)

// maxGroupSize bounds the bytes of a shared commit, and so the wait of the next.
const maxGroupSize = 4 << 20

// ErrApart says that a group has changed nothing, for a cause that may concern only some of its changes.
var ErrApart = errors.New("the changes must be made apart")

// Writer makes the changes that arrive during one commit in the next, in the order of their arrival.
// It gives a store its Claim, Save and Delete.
type Writer struct {
	// Engine starts each error.
	Engine string
	// Commit makes a group's changes in one transaction. If it fails with [ErrApart], each is tried by itself.
	Commit func(context.Context, Group) error

	mu      sync.Mutex
	line    []*Change
	running bool
}

// Claim is part of [store.Store].
func (w *Writer) Claim(ctx context.Context, name string) (uint64, []byte, error) {
	c := &Change{Verb: Claim, Name: name}
	if err := w.do(ctx, c); err != nil {
		return 0, nil, err
	}
	return c.Epoch, c.Data, nil
}

// Save is part of [store.Store].
func (w *Writer) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	return w.do(ctx, &Change{Verb: Save, Name: name, Epoch: epoch, Record: record})
}

// Delete is part of [store.Store].
func (w *Writer) Delete(ctx context.Context, name string, epoch uint64) error {
	return w.do(ctx, &Change{Verb: Delete, Name: name, Epoch: epoch})
}

func (w *Writer) do(ctx context.Context, c *Change) error {
	err := c.Validate()
	if err == nil {
		err = w.await(ctx, c)
	}
	if errors.Is(err, ErrApart) {
		err = w.Commit(ctx, Group{Changes: []*Change{c}, Apart: true})
	}
	if err == nil && c.Fenced {
		err = store.ErrFenced
	}
	if err != nil {
		return fmt.Errorf("%s: %s %q: %w", w.Engine, c.Verb, c.Name, err)
	}
	return nil
}

func (w *Writer) await(ctx context.Context, c *Change) error {
	c.ctx, c.done = ctx, make(chan error, 1)
	c.own()
	w.mu.Lock()
	w.line = append(w.line, c)
	if !w.running {
		w.running = true
		go w.run()
	}
	w.mu.Unlock()
	select {
	case err := <-c.done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// run answers a group only when it has taken the next. So it never serves a caller that has gone on into a synctest bubble.
func (w *Writer) run() {
	for group := w.next(); len(group) > 0; {
		err := w.commit(group)
		following := w.next()
		for _, c := range group {
			c.done <- err
		}
		group = following
	}
}

// next takes a group from the front of the line. If there is none, the writer rests.
func (w *Writer) next() (group []*Change) {
	w.mu.Lock()
	defer w.mu.Unlock()
	names := map[string]bool{}
	for size := 0; len(w.line) > 0; w.line[0], w.line = nil, w.line[1:] {
		switch c := w.line[0]; {
		case c.ctx.Err() != nil:
		case c.size > maxGroupSize:
			c.done <- ErrApart
		case names[c.Name] || size+c.size > maxGroupSize:
			return group
		default:
			group, size, names[c.Name] = append(group, c), size+c.size, true
		}
	}
	w.running = len(group) > 0
	return group
}

// commit goes on for as long as one of the group's callers waits.
func (w *Writer) commit(group []*Change) error {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	var gone atomic.Int64
	for _, c := range group {
		stop := context.AfterFunc(c.ctx, func() {
			if gone.Add(1) == int64(len(group)) {
				cancel(c.ctx.Err())
			}
		})
		defer stop()
	}
	err := w.Commit(ctx, Group{Changes: group})
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
