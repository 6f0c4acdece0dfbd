package swarm

import (
	"testing"
	"time"
)

func TestASweepFallsOneFrameBehindOverItsLength(t *testing.T) {
	const frames = 100
	s, start := sweep{length: frames * frameTime}, time.Unix(1, 0)
	for frame := range frames + 10 {
		due := time.Duration(frame) * frameTime
		want := due / frames
		if frame >= frames {
			want = 0
		}
		if got := s.delay(start.Add(due)); (got - want).Abs() > time.Microsecond {
			t.Fatalf("frame %d waits %v, want %v", frame, got, want)
		}
	}
}
