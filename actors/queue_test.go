package actors

import "testing"

func TestAQueueThatNeverEmptiesKeepsItsOrderAndDoesNotGrow(t *testing.T) {
	var q queue[int]
	const backlog = 10
	for i := range 10_000 {
		if q.push(i); i < backlog {
			continue
		}
		if got := q.pop(); got != i-backlog {
			t.Fatalf("got %d, want %d", got, i-backlog)
		}
	}
	if q.len() != backlog || cap(q.items) > 4*backlog {
		t.Errorf("it holds %d items in %d slots", q.len(), cap(q.items))
	}
}

func TestAQueueGivesBackItsMemoryAfterABurst(t *testing.T) {
	var q queue[int]
	for i := range 10 * maxIdleQueue {
		q.push(i)
	}
	for q.len() > 0 {
		q.pop()
	}
	if cap(q.items) > maxIdleQueue {
		t.Errorf("it keeps %d slots", cap(q.items))
	}
}
