package actors

import "slices"

// maxIdleQueue is the most slots that an empty queue keeps.
const maxIdleQueue = 1024

// queue is first in, first out.
type queue[T any] struct {
	items []T
	head  int
}

func (q *queue[T]) len() int { return len(q.items) - q.head }

func (q *queue[T]) push(item T) { q.items = append(q.items, item) }

func (q *queue[T]) pop() T {
	var zero T
	item := q.items[q.head]
	q.items[q.head] = zero
	if q.head++; q.head >= q.len() {
		q.items, q.head = slices.Delete(q.items, 0, q.head), 0
	}
	if len(q.items) == 0 && cap(q.items) > maxIdleQueue {
		q.items = nil
	}
	return item
}
