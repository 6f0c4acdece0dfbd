package post

import (
	"cmp"
	"container/heap"
	"time"
)

// schedule has each entry wait for a save or for a time, so that a flush looks only at those whose wait is over.
type schedule struct {
	unsaved []*entry // by version
	later   dueHeap
}

func (s *schedule) afterSave(e *entry) { s.unsaved = append(s.unsaved, e) }

func (s *schedule) at(due time.Time, e *entry) {
	e.due = due
	heap.Push(&s.later, e)
}

// postpone has an entry wait for longer than the last time, and returns its letter.
func (s *schedule) postpone(now time.Time, e *entry) *Letter {
	e.pause = NextPause(e.pause)
	s.at(now.Add(e.pause), e)
	return e.letter
}

// next takes out an entry whose wait is over, or returns nil.
func (s *schedule) next(saved uint64, now time.Time) (e *entry) {
	for e == nil || e.letter == nil {
		switch {
		case len(s.unsaved) > 0 && s.unsaved[0].version <= saved:
			e = s.unsaved[0]
			s.unsaved[0], s.unsaved = nil, s.unsaved[1:]
		case len(s.later) > 0 && (s.later[0].letter == nil || !now.Before(s.later[0].due)):
			e, _ = heap.Pop(&s.later).(*entry)
		default:
			return nil
		}
	}
	return e
}

// due returns when the next wait for a time is over, or zero.
func (s *schedule) due() time.Time {
	if len(s.later) == 0 {
		return time.Time{}
	}
	return s.later[0].due
}

type dueHeap []*entry

func (h *dueHeap) Len() int      { return len(*h) }
func (h *dueHeap) Swap(i, j int) { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }

func (h *dueHeap) Less(i, j int) bool {
	a, b := (*h)[i], (*h)[j]
	return cmp.Or(a.due.Compare(b.due), cmp.Compare(a.place, b.place)) < 0
}

func (h *dueHeap) Push(x any) {
	e, _ := x.(*entry)
	*h = append(*h, e)
}

func (h *dueHeap) Pop() any {
	s, last := *h, len(*h)-1
	e := s[last]
	s[last], *h = nil, s[:last]
	return e
}
