package replica

import (
	"errors"
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/wire"
)

const (
	maxInFlight = 128
	// typicalKeys is room for the entries of most datagrams.
	typicalKeys = 128
	// initialLag stands in for the time that an ack takes, until one has come.
	initialLag = 400 * time.Millisecond
	// queueAllowance is how much later than usual acks may come before sending slows.
	// QUIC queues datagrams behind its congestion window, where they grow stale.
	queueAllowance = 100 * time.Millisecond
	// lossAllowance is how many datagrams may be overdue without that meaning a queue.
	lossAllowance = 2
	// probeInterval is the time between snapshots while acks are behind.
	probeInterval = 200 * time.Millisecond
)

// flight holds the datagrams sent after the newest one acknowledged.
type flight struct {
	sequence uint64 // of the last datagram sent
	sent     []sentDatagram
	applied  []sentDatagram // acknowledged since the last snapshot, which leaves the work to its builder
	spare    [][]uint64
	lag      time.Duration // close to the shortest time that an ack has taken lately
}

type sentDatagram struct {
	sequence, tick uint64
	at             time.Time
	keys           []uint64 // of its entries, sorted
}

// clear reports whether a snapshot may be sent now.
func (f *flight) clear(now time.Time) bool {
	return len(f.sent) <= lossAllowance ||
		now.Sub(f.sent[lossAllowance].at) <= f.lag+queueAllowance ||
		now.Sub(f.sent[len(f.sent)-1].at) >= probeInterval
}

// launch records a new datagram, of a view with room for so many entities. The result is valid until the next call.
func (f *flight) launch(tick uint64, now time.Time, room int) *sentDatagram {
	if len(f.sent) == maxInFlight {
		f.retire(1)
	}
	f.sequence++
	d := sentDatagram{sequence: f.sequence, tick: tick, at: now}
	if last := len(f.spare) - 1; last >= 0 {
		d.keys, f.spare = f.spare[last], f.spare[:last]
	} else {
		d.keys = make([]uint64, 0, min(room, typicalKeys))
	}
	f.sent = append(f.sent, d)
	return &f.sent[len(f.sent)-1]
}

func (f *flight) retire(n int) {
	for _, d := range f.sent[:n] {
		if d.keys != nil {
			f.spare = append(f.spare, d.keys[:0])
		}
	}
	f.sent = slices.Delete(f.sent, 0, n)
}

// Ack takes a client's ack, which may be old or repeated. It fails if the client
// claims a datagram that was never sent.
func (v *Viewer) Ack(ack wire.Ack, now time.Time) error {
	f := &v.view.flight
	if ack.Newest > f.sequence {
		return errors.New("it acknowledges a snapshot that was never sent")
	}
	covered := 0
	for ; covered < len(f.sent) && f.sent[covered].sequence <= ack.Newest; covered++ {
		d := &f.sent[covered]
		if ack.Applied>>(ack.Newest-d.sequence)&1 != 0 {
			f.applied, d.keys = append(f.applied, *d), nil
			v.tally.Applied++
		} else {
			v.tally.Lost++
		}
		if d.sequence == ack.Newest {
			lag := now.Sub(d.at)
			f.lag = min(lag, f.lag+(lag-f.lag)/64)
		}
	}
	f.retire(covered)
	return nil
}

func (v *view) takeAcks() {
	f := &v.flight
	for i := range f.applied {
		v.advance(&f.applied[i])
		f.spare = append(f.spare, f.applied[i].keys[:0])
	}
	f.applied = f.applied[:0]
}

// advance raises the base of each entity in a datagram that the client has applied.
func (v *view) advance(d *sentDatagram) {
	keys := d.keys
	for i := 0; i < len(v.sights) && len(keys) > 0; {
		switch s := &v.sights[i]; {
		case s.key < keys[0]:
			i++
		case s.key == keys[0] && s.base != 0:
			s.base = max(s.base, d.tick)
			fallthrough
		default:
			keys = keys[1:]
		}
	}
}
