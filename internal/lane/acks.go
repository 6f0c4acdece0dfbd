package lane

import "time"

func stampOf(t time.Duration) uint16 { return uint16(t.Milliseconds()) }

// received is what has come from the peer.
type received struct {
	newest   uint64
	newestAt time.Duration
	stamp    uint16 // the newest packet's
	count    uint16

	owing      bool // an ack
	owingSince time.Duration
}

func (r *received) add(now time.Duration, p *packet) {
	r.count++
	if p.index >= r.newest {
		r.newest, r.newestAt, r.stamp = p.index, now, p.stamp
	}
	if p.kind.wantsAck() && !r.owing {
		r.owing, r.owingSince = true, now
	}
}

// report returns the feedback for a packet that leaves now.
func (r *received) report(now time.Duration) feedback {
	r.owing = false
	return feedback{stamp: stampOf(now), echo: r.stamp + stampOf(now-r.newestAt), newest: uint16(r.newest), count: r.count}
}

// sent is what has gone to the peer, and what it has said of that.
type sent struct {
	next uint64
	// oldest is the first whose ack counts. One from before an outage does not show that the outage is over.
	oldest uint64
	// The last packet that wants an ack.
	asked   uint16
	askedAt time.Duration
	// While that has none, waitingSince is when the wait began, or the peer last had news.
	waiting      bool
	waitingSince time.Duration

	newest, count uint16 // from the peer's last feedback
}

func newSent() sent { return sent{next: firstIndex, newest: firstIndex - 1} }

// add returns the index of a packet that leaves now.
func (s *sent) add(now time.Duration, k kind) uint64 {
	if k.wantsAck() {
		s.asked, s.askedAt = uint16(s.next), now
		if !s.waiting {
			s.waiting, s.waitingSince = true, now
		}
	}
	s.next++
	return s.next - 1
}

// news is what one feedback adds to the last.
type news struct {
	// passed is how far the peer's newest has advanced. The packets of those that have not arrived are lost, or late.
	passed, arrived int
	rtt             time.Duration
}

// acknowledge reports false if nothing more has arrived at the peer.
func (s *sent) acknowledge(now time.Duration, f feedback) (news, bool) {
	last := s.next - 1
	if f.count == s.count || last-uint64(uint16(last)-f.newest) < s.oldest {
		return news{}, false
	}
	rtt := max(0, int16(stampOf(now)-f.echo)) // each end rounds
	n := news{passed: int(f.newest - s.newest), arrived: int(f.count - s.count), rtt: time.Duration(rtt) * time.Millisecond}
	s.newest, s.count = f.newest, f.count
	s.waiting, s.waitingSince = s.waiting && int16(f.newest-s.asked) < 0, now
	return n, true
}
