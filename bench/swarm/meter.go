package swarm

import (
	"cmp"
	"math"
	"time"

	"github.com/tactus-go/tactus/client"
)

// longestSendPeriod is the most time between the snapshots of a server that is well.
const longestSendPeriod = time.Second

// totals is what one bot, or all of them, saw while measured.
type totals struct {
	elapsed                         time.Duration
	ticking                         time.Duration // between the snapshots that the ticks were counted from and to
	ticks, snapshots, inputs, bytes uint64
	maxGap                          time.Duration
	rewound                         uint64 // counted outside the measured time too
}

func (t *totals) add(other totals) {
	t.elapsed += other.elapsed
	t.ticking += other.ticking
	t.ticks += other.ticks
	t.snapshots += other.snapshots
	t.inputs += other.inputs
	t.bytes += other.bytes
	t.maxGap = max(t.maxGap, other.maxGap)
	t.rewound = max(t.rewound, other.rewound)
}

// rate returns a count per second, to two decimals.
func rate(count uint64, d time.Duration) float64 {
	if d == 0 {
		return 0
	}
	return math.Round(100*float64(count)/d.Seconds()) / 100
}

// meter works out a bot's totals from its client's figures, read once a frame.
type meter struct {
	totals
	running bool

	read     time.Time
	previous client.Stats
	heard    time.Time // when the last snapshot came, or measuring began
	counted  time.Time // when the snapshot came that the ticks are counted from
	world    string
	tick     uint64 // the last seen in that world
}

func (m *meter) start(now time.Time, stats client.Stats) {
	m.observe(now, stats)
	m.running, m.heard, m.counted = true, now, cmp.Or(stats.LastSnapshot, now)
}

func (m *meter) stop() { m.running = false }

// enter notes the key of a world that the bot joins. Another than before has started from nothing.
func (m *meter) enter(key string) {
	if key != m.world {
		m.world, m.rewound, m.tick = key, max(m.rewound, m.tick), 0
	}
}

func (m *meter) observe(now time.Time, stats client.Stats) {
	advance := m.followTick(stats.Tick)
	if m.running {
		snapshots := stats.Snapshots - m.previous.Snapshots
		m.elapsed += now.Sub(m.read)
		m.ticks += advance
		m.snapshots += snapshots
		m.inputs += stats.Inputs - m.previous.Inputs
		m.bytes += stats.BytesReceived - m.previous.BytesReceived
		if snapshots > 0 && stats.LastSnapshot.After(m.heard) {
			// Exact for one snapshot. When several came in one frame, the longest gap is at least their mean.
			m.maxGap = max(m.maxGap, stats.LastSnapshot.Sub(m.heard)/time.Duration(snapshots))
			m.heard = stats.LastSnapshot
		}
		m.maxGap = max(m.maxGap, now.Sub(m.heard))
		m.ticking = max(m.heard.Sub(m.counted), m.elapsed-longestSendPeriod) // a silence at the end counts too
	}
	m.read, m.previous = now, stats
}

// followTick returns how far the world has advanced. Tick zero means that the bot is between worlds.
func (m *meter) followTick(tick uint64) (advance uint64) {
	switch {
	case tick == 0:
		return 0
	case tick < m.tick:
		m.rewound = max(m.rewound, m.tick-tick)
	case m.tick > 0:
		advance = tick - m.tick
	}
	m.tick = tick
	return advance
}
