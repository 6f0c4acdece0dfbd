package client

import (
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/replica"
)

const (
	// A correction fades by half in correctionHalfLife, and is over after correctionTime.
	correctionHalfLife = 50 * time.Millisecond
	correctionTime     = 16 * correctionHalfLife
	// A handover takes handoverFactor times the distance between the two moments, so a figure's speed changes by a third.
	handoverFactor           = 3
	minHandover, maxHandover = 100 * time.Millisecond, 1500 * time.Millisecond
)

// figure is an entity as it is drawn, for one stay in the view. It is drawn from its history or, while
// the player owns it in a table that is predicted, from its guess. A spawn's figure begins with a guess alone.
type figure struct {
	id           ID
	since, until uint64 // the ticks at which it entered and left, or zero
	owned        bool
	jumps        int
	shown        bool // in the last frame

	history   replica.History
	waitUntil float64 // one that came late is not drawn before this tick, unless it can move on
	notBefore float64 // it is drawn no earlier than this tick

	predicted bool
	exists    bool          // in the prediction
	guess     proto.Message // its last state there
	stride    []float64     // what the newest input did to its floats
	jumpsSeen int

	// What is drawn, minus what the history or the guess says.
	correction, handover offset
}

type offset struct {
	floats []float64
	at     time.Time
	length time.Duration // of a linear fade; zero for one by halves
}

// share returns how much of the offset is left in a frame.
func (o *offset) share(frame time.Time) float64 {
	switch age := frame.Sub(o.at); {
	case o.floats == nil:
		return 0
	case o.length > 0:
		return max(0, 1-age.Seconds()/o.length.Seconds())
	case age < correctionTime:
		return math.Exp2(-age.Seconds() / correctionHalfLife.Seconds())
	default:
		return 0
	}
}

// add starts the fade again, with a miss added to what is left.
func (o *offset) add(miss []float64, frame time.Time, length time.Duration) {
	if slices.ContainsFunc(miss, func(v float64) bool { return math.Abs(v) > 0 }) {
		addScaled(miss, o.floats, o.share(frame))
		*o = offset{floats: miss, at: frame, length: length}
	}
}

func addScaled(sum, term []float64, scale float64) {
	for i, v := range term {
		if v *= scale; !math.IsNaN(v) && !math.IsInf(v, 0) {
			sum[i] += v
		}
	}
}

// visible reports whether the figure belongs in a frame that draws others at a tick.
func (f *figure) visible(tick float64) bool {
	switch {
	case f.predicted:
		return f.exists
	case f.until > 0 && tick >= float64(f.until):
		return false
	default:
		return f.shown || tick >= float64(f.since) && (tick >= f.waitUntil || tick <= float64(f.history.Newest()))
	}
}

// over reports whether a figure that is not visible never will be.
func (f *figure) over(tick float64) bool {
	if f.predicted {
		return f.until > 0 || f.history.Newest() == 0
	}
	return f.until > 0 && tick >= float64(f.until)
}
