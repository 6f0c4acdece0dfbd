package swarm

import (
	"testing"
	"time"
)

func TestASweepFallsOneFrameBehindOverItsLength(t *testing.T) {
	const frames = 100
	s, start := sweep{length: frames * frameTime}, time.Unix(1, 0)
	for frame := range time.Duration(frames + 10) {
		want := frameTime * frame / frames
		if frame >= frames {
			want = 0
		}
		if got := s.delay(start.Add(frame * frameTime)); (got - want).Abs() > time.Microsecond {
			t.Fatalf("frame %d waits %v, want %v", frame, got, want)
		}
	}
}
