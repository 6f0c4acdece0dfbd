package sim

import (
	"cmp"
	"container/heap"
	"fmt"
	"math"
	"time"

	"google.golang.org/protobuf/proto"
)

type timer struct {
	id       uint64
	deadline time.Duration
	interval time.Duration // zero if it fires once
	message  proto.Message
	index    int // in the heap
}

type timers struct {
	lastID uint64
	byID   map[uint64]*timer
	queue  timerHeap
}

// SetTimer delivers a copy of m after a delay, and then at every interval if that is positive.
func (w *World) SetTimer(delay, interval time.Duration, m proto.Message) uint64 {
	mustExist(m)
	w.mustBeConstructed("setting a timer")
	if name := proto.MessageName(m); w.receivers[name] == nil {
		panic(fmt.Errorf("tactus: a timer's message %s has no receiver: declare one with world.Receive", name))
	}
	w.timers.lastID++
	w.timers.add(&timer{id: w.timers.lastID, deadline: later(w.Now(), delay), interval: interval, message: proto.Clone(m)})
	return w.timers.lastID
}

// later returns t+d, at least a nanosecond on, so that a timer cannot keep its own tick going.
func later(t, d time.Duration) time.Duration { return t + min(max(d, 1), math.MaxInt64-t) }

func (ts *timers) add(t *timer) {
	if ts.byID == nil {
		ts.byID = map[uint64]*timer{}
	}
	ts.byID[t.id] = t
	heap.Push(&ts.queue, t)
}

// CancelTimer reports whether the timer was still set.
func (w *World) CancelTimer(id uint64) bool {
	t := w.timers.byID[id]
	if t != nil {
		delete(w.timers.byID, id)
		heap.Remove(&w.timers.queue, t.index)
	}
	return t != nil
}

func (w *World) fireTimers() {
	for now := w.Now(); len(w.timers.queue) > 0 && w.timers.queue[0].deadline <= now; {
		t := w.timers.queue[0]
		m := t.message
		if t.interval > 0 {
			t.deadline = max(later(t.deadline, t.interval), now+1)
			heap.Fix(&w.timers.queue, 0)
			m = proto.Clone(m)
		} else {
			w.CancelTimer(t.id)
		}
		w.receive(w.Address(), m)
		w.settle()
	}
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
