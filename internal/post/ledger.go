package post

import (
	"crypto/rand"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/session"
)

const (
	// RetryInterval is the time before the first repeat of a durable letter or a receipt.
	RetryInterval = time.Second
	longestPause  = 8 * time.Second
	// maxOutbox is how many durable letters one actor may have on their way.
	maxOutbox = 10_000
)

// NextPause returns the pause before another attempt, given the last one or zero.
func NextPause(last time.Duration) time.Duration {
	return min(max(2*last, RetryInterval), longestPause)
}

// Ledger makes letters take effect exactly once, across crashes of either end.
// It is saved with its actor's state, and nothing in it goes out before that:
//
//  1. The sender saves the letter, and repeats it until a receipt comes.
//  2. The receiver saves its effect with a receipt, and repeats that until a release comes.
//  3. The sender saves the letter's removal, and sends the release.
//
// Letters may be lost, but those between two actors must keep their order: a repeat
// that came after the release would be taken for a new letter.
type Ledger struct {
	origin     string
	lastNumber uint64
	outbox     []*entry
	receipts   []*entry
	releases   []*entry // not saved: a lost one is asked for again

	version, saved uint64 // counts of changes
	nextDue        time.Time
}

type entry struct {
	letter  *Letter
	version uint64 // the change that must be saved before it goes
	due     time.Time
	pause   time.Duration
}

// NewLedger returns a saved ledger, or with nil, a new one.
func NewLedger(saved *storagepb.Ledger) *Ledger {
	l := &Ledger{origin: saved.GetOrigin(), lastNumber: saved.GetLastNumber()}
	if l.origin == "" {
		l.origin = rand.Text()[:16]
	}
	for _, letter := range saved.GetOutbox() {
		l.outbox = append(l.outbox, &entry{letter: letter})
	}
	for _, letter := range saved.GetReceipts() {
		l.receipts = append(l.receipts, &entry{letter: letter})
	}
	return l
}

// Proto returns what must be saved.
func (l *Ledger) Proto() *storagepb.Ledger {
	saved := &storagepb.Ledger{Origin: l.origin, LastNumber: l.lastNumber}
	for _, e := range l.outbox {
		saved.Outbox = append(saved.Outbox, e.letter)
	}
	for _, e := range l.receipts {
		saved.Receipts = append(saved.Receipts, e.letter)
	}
	return saved
}

// Origin returns a name that no other actor has had.
func (l *Ledger) Origin() string { return l.origin }

// Version counts the changes that must be saved. Pass it to Saved once they are.
func (l *Ledger) Version() uint64 { return l.version }

// Saved lets the letters up to a version go.
func (l *Ledger) Saved(version uint64) {
	if version > l.saved {
		l.saved, l.nextDue = version, time.Time{}
	}
}

// Unsaved reports whether a letter is waiting for a save.
func (l *Ledger) Unsaved() bool { return l.version > l.saved }

// Empty reports whether no other actor depends on this one any more.
func (l *Ledger) Empty() bool { return len(l.outbox)+len(l.receipts) == 0 }

func (l *Ledger) change(letter *Letter) *entry {
	l.version++
	l.nextDue = time.Time{}
	return &entry{letter: letter, version: l.version}
}

// Send adds a durable letter to the outbox, and gives it an id. A transfer whose
// world is not known yet has no address. It panics if the outbox is full.
func (l *Ledger) Send(letter *Letter) {
	if l.Room() == 0 {
		panic("tactus: " + strconv.Itoa(maxOutbox) + " durable messages are waiting for the store or for their receivers")
	}
	l.lastNumber++
	letter.Kind, letter.Id = Durable, l.origin+"-"+strconv.FormatUint(l.lastNumber, 10)
	l.outbox = append(l.outbox, l.change(letter))
}

// Room returns how many more letters the outbox takes.
func (l *Ledger) Room() int { return max(0, maxOutbox-len(l.outbox)) }

// Waiting returns the letter in the outbox with an id, or nil.
func (l *Ledger) Waiting(id string) *Letter {
	if i := find(l.outbox, id); i >= 0 {
		return l.outbox[i].letter
	}
	return nil
}

// Unrouted reports whether a transfer is waiting for its address.
func (l *Ledger) Unrouted(id string) bool {
	letter := l.Waiting(id)
	return letter != nil && letter.GetTo() == nil
}

// Route gives a transfer its address, unless it has one.
func (l *Ledger) Route(id string, to *storagepb.Address) {
	if i := find(l.outbox, id); l.Unrouted(id) {
		routed := proto.CloneOf(l.outbox[i].letter)
		routed.To = to
		l.outbox[i] = l.change(routed)
	}
}

// Settle takes a receipt. It returns the letter concerned, or nil if that was settled before.
func (l *Ledger) Settle(receipt *Letter) *Letter {
	release := Reply(receipt, Release, nil)
	i := find(l.outbox, receipt.GetId())
	if i < 0 {
		if find(l.releases, receipt.GetId()) < 0 {
			l.releases, l.nextDue = append(l.releases, &entry{letter: release}), time.Time{}
		}
		return nil
	}
	letter := l.outbox[i].letter
	l.outbox = slices.Delete(l.outbox, i, i+1)
	l.releases = append(l.releases, l.change(release))
	return letter
}

// Seen reports whether a durable letter is a repeat.
func (l *Ledger) Seen(letter *Letter) bool { return find(l.receipts, letter.GetId()) >= 0 }

// Record adds the receipt for a durable letter that has been handled or refused.
func (l *Ledger) Record(letter *Letter, refusal *session.Error) {
	l.receipts = append(l.receipts, l.change(Reply(letter, Receipt, refusal)))
}

// Forget takes a release. That needs no save: a receipt that comes back after a crash is released again.
func (l *Ledger) Forget(release *Letter) {
	if i := find(l.receipts, release.GetId()); i >= 0 {
		l.receipts = slices.Delete(l.receipts, i, i+1)
	}
}

// Flush sends each letter that is saved, and is new or due to be repeated.
func (l *Ledger) Flush(now time.Time, send func(*Letter)) {
	if now.Before(l.nextDue) {
		return
	}
	l.nextDue = now.Add(RetryInterval)
	for _, entries := range [][]*entry{l.outbox, l.receipts} {
		for _, e := range entries {
			letter := e.letter
			if now.Before(e.due) || e.version > l.saved && letter.GetTo() != nil {
				continue
			}
			e.pause = NextPause(e.pause)
			if e.due = now.Add(e.pause); letter.GetTo() == nil {
				letter = &Letter{Kind: Open, From: letter.GetFrom(), Id: letter.GetId(), Target: letter.GetTarget(), Players: letter.GetPlayers()}
			}
			send(letter)
		}
	}
	l.releases = slices.DeleteFunc(l.releases, func(e *entry) bool {
		if e.version <= l.saved && e.letter.GetTo() != nil {
			send(e.letter)
		}
		return e.version <= l.saved
	})
}

func find(entries []*entry, id string) int {
	return slices.IndexFunc(entries, func(e *entry) bool { return e.letter.GetId() == id })
}
