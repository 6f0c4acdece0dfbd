package journal

import "sync"

const (
	maxQueuedBytes = 2 * maxDataSize
	jobOverhead    = 256 // so that empty blocks are bounded too
)

type action byte

const (
	writeBlock  action = iota
	finishFile         // with an end marker
	abandonFile        // without one
)

type job struct {
	writer *Writer
	action action
	block  Block
}

func (j job) cost() int { return jobOverhead + len(j.block.Data) }

// queue carries jobs from the worlds to the folder's goroutine.
type queue struct {
	ready chan struct{} // signals that take has news

	mu      sync.Mutex
	jobs    []job
	bytes   int   // the cost of the jobs that are not yet released
	refusal error // the latest, kept here because a tick must not wait for the log
	closed  bool
}

// push reports false if there is no room for a block. There is always room to
// end a file, which happens at most once for each checkpoint that was let in.
func (q *queue) push(j job) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return true
	}
	if j.action == writeBlock && q.bytes+j.cost() > maxQueuedBytes {
		return false
	}
	q.jobs = append(q.jobs, j)
	q.bytes += j.cost()
	q.signal()
	return true
}

func (q *queue) noteRefusal(err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.refusal = err
	q.signal()
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.signal()
}

func (q *queue) take() (jobs []job, closed bool, refusal error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	jobs, q.jobs = q.jobs, nil
	refusal, q.refusal = q.refusal, nil
	return jobs, q.closed, refusal
}

func (q *queue) release(j job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.bytes -= j.cost()
}

func (q *queue) signal() {
	select {
	case q.ready <- struct{}{}:
	default:
	}
}
