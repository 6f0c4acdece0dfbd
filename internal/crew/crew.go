// Package crew shares the jobs of one goroutine with a few others, while it waits for them.
package crew

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/tactus-go/tactus/internal/fault"
)

// maxWorkers leaves the cores of a large machine to its other worlds and its sockets.
const maxWorkers = 4

// Crew serves one goroutine. Its zero value is ready, and it has no goroutine between runs.
type Crew struct {
	helpers []func() // kept, so that a run allocates nothing
	helping sync.WaitGroup

	jobs    int
	do      func(worker, job int)
	taken   atomic.Int64
	failure atomic.Pointer[error]
}

// Count returns how many workers can run at once.
func (*Crew) Count() int { return min(runtime.GOMAXPROCS(0), maxWorkers) }

// Run calls do once for each job, and returns when all have. The caller is worker 0, and
// takes the jobs that the others are too busy for. A worker's panic becomes the caller's.
func (c *Crew) Run(workers, jobs int, do func(worker, job int)) {
	c.jobs, c.do = jobs, do
	c.taken.Store(0)
	for len(c.helpers) < workers-1 {
		worker := len(c.helpers) + 1
		c.helpers = append(c.helpers, func() {
			defer c.helping.Done()
			c.work(worker)
		})
	}
	c.helping.Add(workers - 1)
	for _, help := range c.helpers[:workers-1] {
		go help()
	}
	c.work(0)
	c.helping.Wait()
	if failure := c.failure.Swap(nil); failure != nil {
		panic(*failure)
	}
}

func (c *Crew) work(worker int) {
	err := fault.Call(func() {
		for job := c.take(); job < c.jobs; job = c.take() {
			c.do(worker, job)
		}
	})
	if err != nil {
		c.failure.Store(new(err))
	}
}

func (c *Crew) take() int { return int(c.taken.Add(1)) - 1 }
