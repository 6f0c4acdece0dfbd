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
	// ackWindow is how many datagrams one ack covers, and maxUnacked how many make it urgent.
	ackWindow, maxUnacked = 32, 16
	// These bound what is kept of reports that never left. The server has no use for older inputs or acks.
	maxKeptInputs, maxEarlierAcks = 256, 4
	// maxInputsAfterPress outlasts the silence that ends a connection, at any input rate.
	maxInputsAfterPress = 1024
)

// reporter holds the inputs that the next reports will carry.
type reporter struct {
	inputs []wire.Input
	counts []int // for each input: the reports that have carried it
	last   uint64

	// The last report's time, ack and newest input.
	sent     time.Time
	acked    wire.Ack
	reported uint64

	// The newest input that has left, and the newest datagram whose ack has left or is among earlierAcks.
	settledInput, settledDatagram uint64
	// earlierAcks are those of replaced reports, for datagrams that the latest ack no longer covers.
	earlierAcks []wire.Ack

	part, frames []byte
}

func (r *reporter) add(input wire.Input) (number uint64) {
	r.last++
	input.Number = r.last
	r.inputs, r.counts = append(r.inputs, input), append(r.counts, 0)
	return r.last
}

func isPress(input wire.Input) bool { return input.Press }

func (r *reporter) hasRepeats() bool {
	return len(r.counts) > 0 && r.counts[len(r.counts)-1] < inputRepeats || slices.ContainsFunc(r.inputs, isPress)
}

// owes reports whether an ack should go now, without waiting for an input.
func (r *reporter) owes(ack wire.Ack, now time.Time) bool {
	return ack != r.acked && (now.Sub(r.sent) >= ackDelay || ack.Newest-r.acked.Newest >= maxUnacked)
}

// forget drops the inputs that need no more sending. The newest is kept until it is applied, since
// prediction cannot settle without it. So is a press, and with it all that follow, lest they overtake it.
func (r *reporter) forget(applied uint64) {
	n := max(0, len(r.inputs)-maxInputsAfterPress)
	for ; n < len(r.inputs); n++ {
		spent := r.counts[n] >= inputRepeats && n+1 < len(r.inputs) || len(r.inputs)-n > maxKeptInputs
		if r.inputs[n].Number > applied && (r.inputs[n].Press || !spent) {
			break
		}
	}
	r.inputs, r.counts = slices.Delete(r.inputs, 0, n), slices.Delete(r.counts, 0, n)
}

// settle notes that the last report has left.
func (r *reporter) settle() {
	r.settledInput, r.settledDatagram = r.reported, r.acked.Newest
	r.earlierAcks = r.earlierAcks[:0]
}

// takeBack has the next report, whose ack is given, carry what only the last one did.
func (r *reporter) takeBack(ack wire.Ack) {
	for i, input := range r.inputs {
		if input.Number > r.settledInput {
			r.counts[i] = 0
		}
	}
	if ack.Newest-r.settledDatagram <= ackWindow {
		return
	}
	if len(r.earlierAcks) == maxEarlierAcks {
		r.earlierAcks = slices.Delete(r.earlierAcks, 0, 1)
	}
	r.earlierAcks, r.settledDatagram = append(r.earlierAcks, r.acked), r.acked.Newest
}

// encode adds frames to the report: one, or as many as it takes for each to fit in a datagram. None follows
// one with a press, which may be lost. It returns how many inputs are left for later.
func (r *reporter) encode(view uint32, ack wire.Ack, inputs []wire.Input) (left int) {
	for {
		n := min(len(inputs), wire.MaxReportInputs)
		for ; ; n /= 2 {
			r.part = wire.AppendReport(r.part[:0], view, ack, inputs[:n])
			if len(r.part) <= wire.MaxDatagram {
				break
			}
		}
		r.frames = wire.AppendFrame(r.frames, r.part)
		if n == len(inputs) || slices.ContainsFunc(inputs[:n], isPress) {
			return len(inputs) - n
		}
		inputs = inputs[n:]
	}
}

// report sends the view's ack and inputs, in place of the last report if that is still waiting. The caller holds the lock.
func (c *Client) report(v *view, now time.Time) {
	r := &v.reporter
	waited := v.link.WithdrawReport()
	if waited {
		r.takeBack(v.Ack)
	} else {
		r.settle()
	}
	r.forget(v.Input)
	r.frames = r.frames[:0]
	for _, earlier := range r.earlierAcks {
		r.encode(v.View.GetNumber(), earlier, nil)
	}
	left := r.encode(v.View.GetNumber(), v.Ack, r.inputs)
	v.link.SendReport(r.frames)

	r.sent, r.acked = now, v.Ack
	r.count(left, v.link.HasDatagrams())
}

// count notes a report that carried all but the last few inputs. On the stream only a press is repeated, with
// what follows it: the server drops reports that come in a flood, as after a stall.
func (r *reporter) count(left int, inDatagrams bool) {
	r.reported = r.last - uint64(left)
	for i := range len(r.counts) - left {
		if r.counts[i]++; r.counts[i] >= inputRepeats && !r.inputs[i].Press {
			r.inputs[i].Gaps = nil // it has most likely come, and would crowd out newer ones
		}
	}
	if inDatagrams {
		return
	}
	done := r.reported
	if i := slices.IndexFunc(r.inputs, isPress); i >= 0 {
		done = r.inputs[i].Number - 1
	}
	r.forget(done)
}
