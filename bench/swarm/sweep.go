package swarm

import "time"

// sweep holds back each frame a little more than the last, up to one whole frame at the end of its length.
type sweep struct {
	length time.Duration
	began  time.Time
	frames int
}

// delay returns how long the next frame must wait.
func (s *sweep) delay(now time.Time) time.Duration {
	if s.frames == 0 {
		s.began = now
	}
	due := time.Duration(s.frames) * frameTime
	if due >= s.length {
		return 0
	}
	s.frames++
	behind := time.Duration(float64(frameTime) * due.Seconds() / s.length.Seconds())
	return s.began.Add(due + behind).Sub(now)
}
