package client

import (
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/wire"
)

const (
	// inputRepeats is how many datagrams carry each input.
	inputRepeats = 4
	// ackDelay is how long after one report an ack is worth a datagram of its own.
	// Until then it waits to ride with the next input.
	ackDelay = 25 * time.Millisecond
	// maxUnacked is how many datagrams make an ack urgent, since one covers only the last 32.
	maxUnacked = 16
)

// reporter holds the inputs that the next reports will carry.
type reporter struct {
	inputs []wire.Input
	counts []int // for each input: the reports that have carried it
	last   uint64
	sent   time.Time
	acked  wire.Ack // in the last report
	buffer []byte
}

func (r *reporter) add(seen wire.Moment, payload []byte) (number uint64) {
	r.last++
	r.inputs = append(r.inputs, wire.Input{Number: r.last, Seen: seen, Payload: payload})
	r.counts = append(r.counts, 0)
	return r.last
}

func (r *reporter) hasRepeats() bool {
	return len(r.counts) > 0 && r.counts[len(r.counts)-1] < inputRepeats
}

// owes reports whether an ack should go now, without waiting for an input.
func (r *reporter) owes(ack wire.Ack, now time.Time) bool {
	return ack != r.acked && (now.Sub(r.sent) >= ackDelay || ack.Newest-r.acked.Newest >= maxUnacked)
}

// forget drops the inputs that need no more sending. The newest is kept until it
// is applied, since prediction cannot settle without it.
func (r *reporter) forget(applied uint64) {
	n := 0
	for n < len(r.inputs) && (r.inputs[n].Number <= applied || r.counts[n] >= inputRepeats && n+1 < len(r.inputs)) {
		n++
	}
	r.inputs, r.counts = slices.Delete(r.inputs, 0, n), slices.Delete(r.counts, 0, n)
}

// report sends the view's ack and inputs. The caller holds the lock.
func (c *Client) report(v *view, now time.Time) {
	r := &v.reporter
	r.forget(v.Input)
	send := v.link.SendUnreliable
	if !v.link.HasDatagrams() {
		send = v.link.Send // nothing is repeated, so nothing may be dropped
	}
	for rest := r.inputs; ; {
		n := min(len(rest), wire.MaxReportInputs)
		for ; ; n /= 2 {
			if r.buffer = wire.AppendReport(r.buffer[:0], v.View.GetNumber(), v.Ack, rest[:n]); len(r.buffer) <= wire.MaxDatagram {
				break
			}
		}
		send(r.buffer)
		if rest = rest[n:]; len(rest) == 0 {
			break
		}
	}
	r.sent, r.acked = now, v.Ack
	for i := range r.counts {
		r.counts[i]++
	}
	if !v.link.HasDatagrams() {
		r.forget(r.last)
	}
}
