package transport

import (
	"io"
	"sync"
)

// openSet holds a server's open connections, so that it can close them.
type openSet struct {
	mu     sync.Mutex
	open   map[io.Closer]struct{}
	closed bool
}

// add remembers c. After closeAll, it closes c instead and returns false.
func (s *openSet) add(c io.Closer) bool {
	s.mu.Lock()
	if s.closed {
		s.mu.Unlock()
		_ = c.Close()
		return false
	}
	defer s.mu.Unlock()
	if s.open == nil {
		s.open = map[io.Closer]struct{}{}
	}
	s.open[c] = struct{}{}
	return true
}

func (s *openSet) remove(c io.Closer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, c)
}

func (s *openSet) closeAll() {
	s.mu.Lock()
	open := s.open
	s.open, s.closed = nil, true
	s.mu.Unlock()
	for c := range open {
		_ = c.Close()
	}
}
