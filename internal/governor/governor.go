// Package governor decides how much load to shed. It is a core: it is told how late things ran and what they
// cost, and answers with a [Level]. Each world has a governor for its own weight, and the node one for its processors.
package governor

import "time"

// Window is the time that one sample covers, unless a stall stretches it.
const Window = 200 * time.Millisecond

const (
	// minSnapshotRate is the rate below which no world is thinned.
	minSnapshotRate = 10

	// strainedWindows in a row raise the level by a step.
	strainedWindows = 3
	// A sample that covers a stall may leave a backlog, for which so many more windows are excused.
	stall, excusedWindows = Window + 100*time.Millisecond, 5

	// firstPatience is the calm after which the level falls by a step. It doubles, up to
	// lastPatience, each time that the step has to be taken back within trial.
	firstPatience, lastPatience = 2 * time.Second, 32 * time.Second
	trial                       = 10 * time.Second
	// relief is the share of its cost at a failed trial, below which the load counts as gone.
	relief = 0.75
)

// Level is how much is shed. From Halved on, it is also the number of snapshots of which a player gets one.
type Level int

const (
	// Normal sheds nothing.
	Normal Level = iota
	// Wary is the last step of a recovery. Every snapshot is sent, to see whether that holds before anyone is let in.
	Wary
	// Halved is the first step of an overload.
	Halved
	// Floor is the last.
	Floor Level = 4
)

// Stride returns of how many snapshots a player gets one, in a world that takes so many a second.
func (l Level) Stride(snapshotRate int) int { return max(1, min(int(l), snapshotRate/minSnapshotRate)) }

// state is what one window says of the load.
type state int

const (
	calm     state = iota
	coping         // no reason to shed more, or less
	strained       // work is piling up
)

type sample struct {
	state state
	span  time.Duration
	cost  float64 // in processors
}

// governor has the hysteresis: it rises within a second, and falls step by step, each on trial.
type governor struct {
	level Level
	now   time.Duration // the sum of all spans

	strained, excused int           // windows
	calm              time.Duration // without a break, at this level
	cost              float64       // a running mean
	descents          [Floor + 1]descent
}

// descent is the last step down from a level.
type descent struct {
	at       time.Duration // zero if there was none
	cost     float64       // just before it
	patience time.Duration // for the next; zero unless it was taken back
}

func (g *governor) observe(s sample) {
	g.now += s.span
	g.cost += (s.cost - g.cost) / 4
	if s.state != strained {
		g.strained, g.excused = 0, 0
	}
	if s.span > stall && g.strained == 0 && g.level == Normal {
		g.excused = excusedWindows
	}
	if s.state != calm {
		g.calm = 0
	}
	switch s.state {
	case strained:
		if g.strained++; g.strained >= strainedWindows+g.excused {
			g.rise()
		}
	case calm:
		if g.calm += min(s.span, firstPatience/2); g.level > Normal && g.calm >= g.patience() {
			g.fall()
		}
	case coping:
	}
}

func (g *governor) rise() {
	g.strained, g.excused = 0, 0
	if g.level == Floor {
		return
	}
	g.level = max(Halved, g.level+1)
	if d := &g.descents[g.level]; d.at > 0 && g.now-d.at < trial {
		d.patience = min(2*max(d.patience, firstPatience), lastPatience)
	} else {
		d.patience = 0
	}
}

func (g *governor) fall() {
	d := &g.descents[g.level]
	d.at, d.cost = g.now, g.cost
	g.level, g.calm = g.level-1, 0
	if g.level == Normal { // what comes next is new load, and no failure of these steps
		g.descents = [Floor + 1]descent{}
	}
}

func (g *governor) patience() time.Duration {
	if d := g.descents[g.level]; g.cost >= relief*d.cost {
		return max(d.patience, firstPatience)
	}
	return firstPatience
}
