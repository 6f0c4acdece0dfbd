package post

import (
	"strconv"
	"testing"
	"time"
)

// burst is a ledger that has sent many letters to one receiver.
type burst struct {
	*Ledger
	now time.Time
}

const burstSize = 10 * windowSize

func newBurst() *burst {
	b := &burst{NewLedger(nil), time.Unix(1, 0)}
	for range burstSize {
		b.Send(&Letter{To: Address{Kind: "wallet"}.Proto()})
	}
	return b
}

func (b *burst) flush() (sent []*Letter) {
	b.Flush(b.now, func(l *Letter) {
		if l.GetKind() == Durable {
			sent = append(sent, l)
		}
	})
	return sent
}

func (b *burst) saveAndFlush() []*Letter {
	b.Saved(b.Version())
	return b.flush()
}

func TestABurstGoesInOrderAtThePaceOfItsReceipts(t *testing.T) {
	b, count := newBurst(), 0
	for !b.Empty() {
		sent := b.saveAndFlush()
		if len(sent) != windowSize {
			t.Fatalf("after %d letters, %d are on their way", count, len(sent))
		}
		for _, l := range sent {
			if count++; l.GetId() != b.Origin()+"-"+strconv.Itoa(count) {
				t.Fatalf("letter %d is %s", count, l.GetId())
			}
			b.Settle(Reply(l, Receipt, nil))
		}
		if early := b.flush(); len(early) > 0 {
			t.Fatal("a letter that was held went without a new save")
		}
	}
	if len(b.windows) > 0 {
		t.Error("the window outlasts its letters")
	}
}

func TestASilentReceiverHoldsUpNoOtherAndGetsAllOfABurstWithTheFirstRepeat(t *testing.T) {
	b := newBurst()
	b.saveAndFlush()
	b.Send(&Letter{To: Address{Kind: "bank"}.Proto()})
	sent := b.saveAndFlush()
	if len(sent) != 1 {
		t.Fatalf("%d letters went, want the bank's", len(sent))
	}
	b.Settle(Reply(sent[0], Receipt, nil))
	b.now = b.now.Add(RetryInterval)
	if early, sent := b.flush(), b.saveAndFlush(); len(early) > 0 || len(sent) != burstSize {
		t.Errorf("%d letters went before the save, and %d after it", len(early), len(sent))
	}
}
