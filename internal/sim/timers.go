package sim

import (
	"cmp"
	"container/heap"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/session"
)

var errNoAnswer = &session.Error{Code: session.Timeout, Reason: "No answer came in time"}

type timer struct {
	id       uint64
	deadline time.Duration
	interval time.Duration // zero if it fires once
	message  *anypb.Any
	question bool // the message was asked, and this is its timeout
	index    int  // in the heap
}

func (t *timer) hash() uint64 {
	return (xxhash.Sum64(t.message.GetValue()) + uint64(t.deadline)) * (t.id<<1 | 1)
}

type timers struct {
	lastID uint64
	byID   map[uint64]*timer
	queue  timerHeap
	digest uint64 // the sum of their hashes
}

// SetTimer delivers a copy of m after a delay, and then at every interval if that is positive.
func (w *World) SetTimer(delay, interval time.Duration, m proto.Message) uint64 {
	body := post.Pack(m)
	if !w.declaring && w.handlers.Messages.For(body).Type == nil {
		panic(fmt.Errorf("tactus: a timer's message %s has no receiver: declare one with world.Receive", body.MessageName()))
	}
	return w.setTimer(&timer{interval: interval, message: body}, delay)
}

func (w *World) setTimer(t *timer, delay time.Duration) uint64 {
	w.mustBeConstructed("setting a timer")
	w.timers.lastID++
	t.id, t.deadline = w.timers.lastID, later(w.Now(), delay)
	w.timers.add(t)
	return t.id
}

// later returns t+d, at least a nanosecond on, so that a timer cannot keep its own tick going.
func later(t, d time.Duration) time.Duration { return t + min(max(d, 1), math.MaxInt64-t) }

func (ts *timers) add(t *timer) {
	if ts.byID == nil {
		ts.byID = map[uint64]*timer{}
	}
	ts.byID[t.id] = t
	ts.digest += t.hash()
	heap.Push(&ts.queue, t)
}

// CancelTimer reports whether the timer was still set.
func (w *World) CancelTimer(id uint64) bool {
	t := w.timers.byID[id]
	if t != nil {
		delete(w.timers.byID, id)
		w.timers.digest -= t.hash()
		heap.Remove(&w.timers.queue, t.index)
	}
	return t != nil
}

func (w *World) fireTimers() {
	for now := w.Now(); len(w.timers.queue) > 0 && w.timers.queue[0].deadline <= now; {
		t := w.timers.queue[0]
		if w.CancelTimer(t.id); t.interval > 0 {
			t.deadline = max(later(t.deadline, t.interval), now+1)
			w.timers.add(t)
		}
		if t.question {
			w.answered(t.message, &post.Letter{Refusal: post.CauseProto(errNoAnswer)})
		} else {
			w.receive(&post.Letter{From: w.Address().Proto(), Body: t.message})
		}
		w.settle()
	}
}

func (ts *timers) save(c *storagepb.Checkpoint) {
	c.LastTimer = ts.lastID
	for _, t := range slices.SortedFunc(slices.Values(ts.queue), compareTimers) {
		c.Timers = append(c.Timers, t.save())
	}
}

func (t *timer) save() *storagepb.Timer {
	return &storagepb.Timer{Id: t.id, Deadline: int64(t.deadline), Interval: int64(t.interval), Message: t.message, Question: t.question}
}

func (w *World) restoreTimers(c *storagepb.Checkpoint) error {
	w.timers.lastID = c.GetLastTimer()
	for _, t := range c.GetTimers() {
		taker := w.handlers.Messages.For(t.GetMessage()).Type
		if t.GetQuestion() {
			taker = w.handlers.Answers.For(t.GetMessage()).Type
		}
		if taker == nil {
			return fmt.Errorf("a timer holds a %s, which the game does not receive: convert or drop it in a migration", t.GetMessage().MessageName())
		}
		if w.timers.byID[t.GetId()] != nil || t.GetId() > c.GetLastTimer() {
			return fmt.Errorf("timer %d has an impossible id", t.GetId())
		}
		w.timers.add(&timer{
			id: t.GetId(), deadline: time.Duration(t.GetDeadline()), interval: time.Duration(t.GetInterval()),
			message: t.GetMessage(), question: t.GetQuestion(),
		})
	}
	return nil
}

// timerHeap orders timers by deadline, and then by creation.
type timerHeap []*timer

func compareTimers(a, b *timer) int {
	return cmp.Or(cmp.Compare(a.deadline, b.deadline), cmp.Compare(a.id, b.id))
}

func (h *timerHeap) Len() int           { return len(*h) }
func (h *timerHeap) Less(i, j int) bool { return compareTimers((*h)[i], (*h)[j]) < 0 }

func (h *timerHeap) Swap(i, j int) {
	s := *h
	s[i], s[j] = s[j], s[i]
	s[i].index, s[j].index = i, j
}

func (h *timerHeap) Push(x any) {
	t, _ := x.(*timer)
	t.index = len(*h)
	*h = append(*h, t)
}

func (h *timerHeap) Pop() any {
	s, last := *h, len(*h)-1
	t := s[last]
	s[last], *h = nil, s[:last]
	return t
}
