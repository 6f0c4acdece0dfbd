package client

import (
	"math"
	"time"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/wire"
)

// timeline is the one moment in the past at which a frame draws others. It belongs to the loop.
type timeline struct {
	newest uint64      // the highest tick that the tables have taken in
	heard  uint64      // see [replica.Copy.Heard]
	moment wire.Moment // of this frame, once known
	known  bool
	// noted says that the view has this frame's moment as seen, and used that any was since inputs were last sampled.
	noted, used bool
}

// drawnTick returns the fractional tick at which this frame draws others. It is one that the wire can carry exactly.
func (c *Client) drawnTick() float64 {
	if t := &c.timeline; !t.known && c.shown != nil {
		c.mu.Lock()
		tick := c.shown.clock.drawn(c.frame, t.newest)
		c.mu.Unlock()
		t.moment, t.known = wire.Moment(math.Round(tick*wire.MomentsPerTick)), true
	}
	return float64(c.timeline.moment) / wire.MomentsPerTick
}

// noteDrawn makes this frame's moment the one that inputs and packets carry.
func (c *Client) noteDrawn() {
	t := &c.timeline
	if t.used = true; t.noted {
		return
	}
	t.noted = true
	tick := c.drawnTick()
	var drawn []*replica.History
	for _, table := range c.tables {
		if s := table.figures(); s.rewinds {
			for _, f := range s.figures {
				if !f.owned && !f.predicted && f.visible(tick) {
					drawn = append(drawn, &f.history)
				}
			}
		}
	}
	gaps := c.shown.Gaps(drawn, t.moment, t.heard)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shown.seen, c.shown.gaps = t.moment, gaps
}

// startFrame records that the player is shown the newest snapshot, unless the last frame was interpolated.
func (c *Client) startFrame() {
	t := &c.timeline
	if !t.used {
		c.mu.Lock()
		c.shown.seen, c.shown.gaps = wire.Moment(t.newest*wire.MomentsPerTick), nil
		c.mu.Unlock()
	}
	t.used = false
}

// handoverTime returns how long a figure takes to pass between the drawn moment and the predicted one.
func (c *Client) handoverTime() time.Duration {
	behind := (float64(c.timeline.newest) - c.drawnTick()) / float64(c.shown.View.GetTickRate())
	apart := time.Duration(behind*float64(time.Second)) + time.Duration(len(c.predictor.turns)+1)*c.inputPeriod()
	return min(max(handoverFactor*apart, minHandover), maxHandover)
}
