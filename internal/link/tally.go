package link

import "github.com/tactus-go/tactus/internal/wire"

// A receipt is sent at each beat, and sooner after this many bytes.
const receiptBytes = 32 << 10

// tally counts the numbered frames that one end of a session has received.
type tally struct {
	received   uint64
	unreported int // bytes
}

func (t *tally) count(from Carrier, size int) {
	t.received++
	t.unreported += 1 + size
	if t.unreported >= receiptBytes {
		t.report(from)
	}
}

// report sends a receipt, if there is anything new to count.
func (t *tally) report(to Carrier) {
	if t.unreported > 0 {
		t.unreported = 0
		to.Send(wire.Receipt(t.received))
	}
}
