package clustersim

import (
	"container/heap"
	"iter"
	"math/rand/v2"
	"testing/synctest"
	"time"
)

// scheduler runs one step at a time, on virtual time.
type scheduler struct {
	random     *rand.Rand
	began, now time.Time
	elapsed    time.Duration
	steps      steps
	last       uint64
	stalled    []func() // to be tried again at the next stir
	current    *routine
	routines   []*routine
}

type step struct {
	at     time.Duration
	number uint64
	do     func()
}

// steps is a [heap.Interface].
type steps []*step

func (h steps) Len() int      { return len(h) }
func (h steps) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *steps) Push(x any)   { *h = append(*h, x.(*step)) }

func (h steps) Less(i, j int) bool {
	return h[i].at < h[j].at || h[i].at == h[j].at && h[i].number < h[j].number
}

func (h *steps) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

func newScheduler(seed uint64) scheduler {
	return scheduler{random: rand.New(rand.NewPCG(seed, 0)), began: time.Now(), now: time.Now()}
}

func (s *scheduler) after(delay time.Duration, do func()) {
	s.last++
	heap.Push(&s.steps, &step{s.elapsed + max(delay, 0), s.last, do})
}

func (s *scheduler) next() {
	next := heap.Pop(&s.steps).(*step)
	s.elapsed, s.now = next.at, s.began.Add(next.at)
	next.do()
}

// setClock brings the clock of the synctest bubble up to date, for code that reads it itself.
func (s *scheduler) setClock() {
	if behind := time.Until(s.now); behind > 0 {
		time.Sleep(behind)
		synctest.Wait() // for the contexts that have ended
	}
}

// stir follows any change that may end a stall.
func (s *scheduler) stir() {
	for _, retry := range s.stalled {
		s.after(0, retry)
	}
	s.stalled = nil
}

func (s *scheduler) chance(probability float64) bool { return s.random.Float64() < probability }

func (s *scheduler) upTo(d time.Duration) time.Duration {
	return time.Duration(s.random.Int64N(int64(d) + 1))
}

func pick[T any](s *simulation, among []T) T { return among[s.random.IntN(len(among))] }

// pipe does things in order, each no sooner than its delay, and only when it can.
type pipe struct {
	queue []parcel
	busy  bool
}

type parcel struct {
	due time.Time
	try func() (done bool)
}

func (s *scheduler) push(p *pipe, delay time.Duration, try func() (done bool)) {
	p.queue = append(p.queue, parcel{s.now.Add(delay), try})
	if !p.busy {
		p.busy = true
		s.after(delay, func() { s.pump(p) })
	}
}

func (s *scheduler) pump(p *pipe) {
	if !p.queue[0].try() {
		s.stalled = append(s.stalled, func() { s.pump(p) })
		return
	}
	p.queue = p.queue[1:]
	if p.busy = len(p.queue) > 0; p.busy {
		s.after(p.queue[0].due.Sub(s.now), func() { s.pump(p) })
	}
}

// routine is code that blocks, such as a service's handler. It is a coroutine, so nothing runs beside it.
type routine struct {
	resume     func() (struct{}, bool)
	stop       func()
	yield      func(struct{}) bool
	readsClock bool
}

func (s *scheduler) spawn(body func()) {
	r := new(routine)
	r.resume, r.stop = iter.Pull(func(yield func(struct{}) bool) {
		r.yield = yield
		body()
	})
	s.routines = append(s.routines, r)
	s.resume(r)
}

func (s *scheduler) resume(r *routine) {
	if r.readsClock {
		s.setClock()
	}
	outer := s.current
	s.current = r
	r.resume()
	s.current = outer
}

// block suspends the current routine, until the function that it has given to arrange is first called.
// It reports false once the run is over.
func (s *scheduler) block(arrange func(wake func())) bool {
	r, woken := s.current, false
	arrange(func() {
		if !woken {
			woken = true
			s.resume(r)
		}
	})
	return r.yield(struct{}{})
}

// stopRoutines lets each run to its end without blocking.
func (s *scheduler) stopRoutines() {
	for i := 0; i < len(s.routines); i++ {
		s.current = s.routines[i]
		s.current.stop()
	}
}
