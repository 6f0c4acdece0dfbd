package crew

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tactus-go/tactus/internal/fault"
)

func TestEachJobIsDoneOnceAndAllWorkersRunTogether(t *testing.T) {
	var c Crew
	for _, workers := range []int{3, 1, 4} {
		var met sync.WaitGroup
		met.Add(workers)
		done, began := make([]int, 100), make([]bool, workers)
		c.Run(workers, len(done), func(worker, job int) {
			if !began[worker] {
				began[worker] = true
				met.Done()
				met.Wait()
			}
			done[job]++
		})
		if slices.Min(done) != 1 || slices.Max(done) != 1 {
			t.Errorf("%d workers did the jobs %v times", workers, done)
		}
	}
}

func TestAWorkersPanicIsTheCallers(t *testing.T) {
	var c Crew
	failing := make(chan struct{})
	err := fault.Call(func() {
		c.Run(2, 2, func(worker, _ int) {
			if worker == 1 {
				close(failing)
				panic("dropped it")
			}
			<-failing
		})
	})
	if err == nil || !strings.Contains(err.Error(), "dropped it") {
		t.Errorf("the caller got %v", err)
	}
	c.Run(2, 2, func(_, _ int) {})
}
