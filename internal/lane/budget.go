package lane

import "time"

// Rates are in bytes a second, with the headers.
const (
	initialRate      = 512 << 10
	minRate, maxRate = 16 << 10, 16 << 20
	overhead         = 40 + 8 + headerSize + feedbackSize + maxTagSize // with IPv6 and UDP
	// burst is how much unused time a class may save up.
	burst = 125 * time.Millisecond

	// shortestRound is the least time between two changes of the rate.
	shortestRound = 100 * time.Millisecond
	// maxQueue is how much longer than the shortest a round trip may be before the rate is cut.
	maxQueue = 60 * time.Millisecond
	// maxCuts in a row that shorten no queue show that it is not ours: the route has changed, or others keep it full.
	maxCuts = 4
	// Loss is judged over lossSample packets. Up to one in lossShare is taken for a radio's, and not for congestion.
	lossSample, lossShare = 64, 10
	// restAfterLoss is for how many rounds the rate does not grow. A short queue gives no warning before it overflows again.
	restAfterLoss = 8
)

// Class is a kind of traffic. Each is sure of half of the budget, and may use what the other leaves.
type Class int

// The classes.
const (
	State   Class = iota // snapshots and reports
	Packets              // the game's unreliable packets
)

// budget is a lane's congestion control (RFC 8085). It falls below what the path
// delivers when a queue builds or packets are lost, and grows while it holds messages back.
type budget struct {
	rate     float64
	credit   [2]float64 // bytes, by class
	refilled time.Duration
	size     float64 // of the recent packets, on average

	baseRTT, lastRTT time.Duration
	measured         bool
	cuts, rest       int
	passed, lost     int // towards the next judgement of loss
	round            round
}

// round is what has happened since the rate was last reviewed.
type round struct {
	began   time.Duration
	arrived int
	rtt     time.Duration // the shortest
	limited bool
}

func newBudget() budget { return budget{rate: initialRate, refilled: -2 * burst, size: overhead} }

func (b *budget) limit() float64 { return b.rate * burst.Seconds() }

func (b *budget) refill(now time.Duration) {
	half, limit := b.rate*(now-b.refilled).Seconds()/2, b.limit()
	state, packets := min(limit, b.credit[State])+half, min(limit, b.credit[Packets])+half
	b.credit[State] = min(limit, state+max(0, packets-limit))
	b.credit[Packets] = min(limit, packets+max(0, state-limit))
	b.refilled = now
}

func (b *budget) affords(now time.Duration, class Class) bool {
	b.refill(now)
	b.round.limited = b.round.limited || b.credit[class] <= 0
	return b.credit[class] > 0
}

func (b *budget) spend(now time.Duration, class Class, body int) {
	b.refill(now)
	size := float64(body + overhead)
	b.size += (size - b.size) / 16
	b.credit[class] -= size
}

// resume keeps the rate through a time in which the lane did not work. It returns the news without what was lost then.
func (b *budget) resume(now time.Duration, n news) news {
	b.round, b.passed, b.lost, n.passed = round{began: now}, 0, 0, n.arrived
	return n
}

func (b *budget) learn(now time.Duration, n news) {
	r := &b.round
	if !b.measured || n.rtt < b.baseRTT {
		b.baseRTT, b.measured = n.rtt, true
	}
	if r.arrived == 0 || n.rtt < r.rtt {
		r.rtt = n.rtt
	}
	r.arrived += n.arrived
	b.passed, b.lost = b.passed+n.passed, b.lost+n.passed-n.arrived
	if now-r.began >= max(shortestRound, r.rtt) {
		b.refill(now)
		b.review(float64(r.arrived) * b.size / (now - r.began).Seconds())
		b.lastRTT, b.round = r.rtt, round{began: now}
	}
}

// review sets the rate at the end of a round, in which the path has delivered at the rate given.
func (b *budget) review(delivered float64) {
	cut := max(minRate, 0.8*min(b.rate, delivered))
	b.rest = max(0, b.rest-1)
	lossy, rtt := b.judgeLoss(), b.round.rtt
	switch {
	case lossy:
		b.rate, b.rest = cut, restAfterLoss
	case rtt <= b.baseRTT+maxQueue:
		b.cuts = 0
		if b.round.limited && b.rest == 0 && b.lost*lossShare <= b.passed {
			b.rate = min(maxRate, b.rate*1.1)
		}
	case rtt < b.lastRTT-maxQueue/8: // the queue is draining
		b.cuts = 0
	case b.cuts == maxCuts:
		b.baseRTT, b.cuts = rtt, 0
	default:
		b.rate = cut
		b.cuts++
	}
}

// judgeLoss starts a new sample once this one is full, or has lost too much whatever follows.
func (b *budget) judgeLoss() (lossy bool) {
	lossy = b.lost*lossShare > max(b.passed, lossSample)
	if lossy || b.passed >= lossSample {
		b.passed, b.lost = 0, 0
	}
	return lossy
}
