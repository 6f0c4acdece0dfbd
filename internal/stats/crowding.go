package stats

import "time"

const (
	// crowdedTime is how long a refusal shows that clients wait their turn. Their attempts are at most 2 s apart.
	crowdedTime = 5 * time.Second
	// maxStretch bounds a session's time away, in timeouts, so that a flood cannot hold seats for ever.
	maxStretch = 4
)

// TurnAway counts a connection that was refused for the server's rate or room.
func (c *Counters) TurnAway(reason Drop) {
	c.Drop(reason, 1)
	now := time.Now()
	c.turnedAway.Store(&now)
}

// Reprieve returns how much longer to wait for a client whose timeout has run out, since it may be among
// those that are being turned away. Ask again after that time. With zero, the wait is over.
func (c *Counters) Reprieve(now, awaySince time.Time, timeout time.Duration) time.Duration {
	last := c.turnedAway.Load()
	if last == nil {
		return 0
	}
	return max(0, min(crowdedTime-now.Sub(*last), maxStretch*timeout-now.Sub(awaySince)))
}
