package governor

import "time"

const (
	// Prompt is a wait for a processor that shows room to spare.
	Prompt = 5 * time.Millisecond
	// congested is one that outlasts a tick at the usual rate.
	congested = 20 * time.Millisecond
)

// Survey is a node's last window.
type Survey struct {
	Span       time.Duration
	Processors int
	// Wait is the shortest time that it took until a processor had nothing to do.
	Wait time.Duration
	// Stuck counts the worlds that are in one delivery for good. They are not added.
	Stuck int

	worlds, behind, heavy int
	cost                  float64
}

// Add counts a world.
func (s *Survey) Add(world Load) {
	s.worlds++
	s.cost += world.Cost
	if world.Behind {
		s.behind++
	}
	if world.Behind && world.Cost >= heavy {
		s.heavy++
	}
}

func (s *Survey) state() state {
	// A few heavy worlds have a processor each, and say nothing of the others.
	crowded := 2*s.behind > s.worlds && (s.heavy == 0 || s.behind > s.Processors)
	switch {
	case crowded:
		return strained
	case s.Wait <= Prompt, s.Stuck >= s.Processors: // an endless loop takes what is left, however much is shed
		return calm
	case s.Wait > congested:
		return strained
	default:
		return coping
	}
}

// Node governs a node. Above [Normal] it is overloaded: it takes no new players, and all its worlds shed.
type Node struct{ governor }

// Observe takes a window, and returns what the node should shed.
func (n *Node) Observe(s *Survey) Level {
	n.observe(sample{state: s.state(), span: s.Span, cost: s.cost})
	return n.level
}
