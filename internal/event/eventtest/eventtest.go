// Package eventtest steps a core by hand, on made-up time, and records its effects.
package eventtest

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/session"
)

// Recorder is the shell of one core. It keeps the effects of the last Step or Wait.
type Recorder struct {
	T    testing.TB
	Core event.Core
	Now  time.Time

	effects []effect
}

type effect struct {
	to    string
	event event.Event
}

// New returns a recorder whose Core is yet to be set.
func New(t testing.TB) *Recorder {
	return &Recorder{T: t, Now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
}

// Actor returns one that is only an address.
func Actor(kind, key string) *event.Actor {
	return &event.Actor{Address: post.Address{Kind: kind, Key: key}}
}

// Node returns one that logs nothing.
func Node(limits session.Limits) *event.Node {
	return &event.Node{
		Log: slog.New(slog.DiscardHandler), Counters: new(stats.Counters), Limits: limits,
		Directory: Actor("", "directory"), Datagrams: Actor("", "datagrams"),
		Report: func(slog.Level, string, string, error, ...any) {},
	}
}

// Send is part of [event.Effects].
func (r *Recorder) Send(to *event.Actor, e event.Event) {
	r.effects = append(r.effects, effect{to.Address.Key, e})
}

// Do is part of [event.Effects].
func (r *Recorder) Do(task event.Event) { r.effects = append(r.effects, effect{"do", task}) }

// Step gives the core some events, with no time between them.
func (r *Recorder) Step(events ...event.Event) *Recorder {
	r.effects = nil
	for _, e := range events {
		r.Core.Step(r.Now, e, r)
	}
	return r
}

// Wait lets time pass, and wakes the core at each of its deadlines. It fails if that would spin.
func (r *Recorder) Wait(d time.Duration) *Recorder {
	r.T.Helper()
	r.effects = nil
	end := r.Now.Add(d)
	for event.Due(end, r.Core.Deadline()) {
		if deadline := r.Core.Deadline(); deadline.After(r.Now) {
			r.Now = deadline
		}
		r.Core.Step(r.Now, event.Wake{}, r)
		if event.Due(r.Now, r.Core.Deadline()) {
			r.T.Fatal("the core's deadline is still due after a wake")
		}
	}
	r.Now = end
	return r
}

// Expect checks all the effects, in order. "ann:Left do:Write" is a Left for the actor with the key ann, and then a task.
func (r *Recorder) Expect(want string) *Recorder {
	r.T.Helper()
	if got := r.String(); got != want {
		r.T.Fatalf("the effects are %q, want %q", got, want)
	}
	return r
}

func (r *Recorder) String() string {
	var names []string
	for _, e := range r.effects {
		name := fmt.Sprintf("%T", e.event)
		names = append(names, e.to+":"+name[strings.LastIndex(name, ".")+1:])
	}
	return strings.Join(names, " ")
}

// All returns the effects of one type.
func All[E any](r *Recorder) (all []E) {
	for _, e := range r.effects {
		if e, ok := e.event.(E); ok {
			all = append(all, e)
		}
	}
	return all
}

// One returns the effect of one type, and fails unless there is exactly one.
func One[E any](r *Recorder) E {
	r.T.Helper()
	all := All[E](r)
	if len(all) != 1 {
		r.T.Fatalf("the effects are %q, want one %T", r, *new(E))
	}
	return all[0]
}

// Equal fails unless a value is the one wanted.
func Equal[V comparable](t testing.TB, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
