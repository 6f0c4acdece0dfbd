package post

import (
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/storagepb"
)

const (
	// RetryInterval is the time before the first repeat of a durable letter or a receipt.
	RetryInterval = time.Second
	longestPause  = 8 * time.Second
	// maxAttempts take 71 s. They are counted rather than timed, so that a store which is away parks nothing.
	maxAttempts = 11
)

// NextPause returns the pause before another attempt, given the last one or zero.
func NextPause(last time.Duration) time.Duration {
	return min(max(2*last, RetryInterval), longestPause)
}

// Flush sends each letter that is saved, and is new or due to be repeated. Afterwards the ledger may want a save.
func (l *Ledger) Flush(now time.Time, send func(*Letter)) {
	if now.Before(l.nextDue) {
		return
	}
	l.nextDue = now.Add(RetryInterval)
	l.flushOutbox(now, send)
	for e := range l.receipts.all() {
		if e.version <= l.saved && !now.Before(e.due) {
			send(e.postpone(now))
		}
	}
	for _, release := range l.releases.letters() {
		if l.releases.get(release.GetId()).version <= l.saved {
			l.releases.remove(release.GetId())
			send(release)
		}
	}
	l.notices = slices.DeleteFunc(l.notices, func(e *entry) bool {
		if e.version <= l.saved {
			send(e.letter)
		}
		return e.version <= l.saved
	})
}

// Due returns when Flush may next have something to repeat, or zero.
func (l *Ledger) Due() time.Time { return l.nextDue }

// flushOutbox has each repeat wait for a save of its own. That shows that the sender still owns its
// record: a successor may have seen the letter through, and the receiver forgotten it.
func (l *Ledger) flushOutbox(now time.Time, send func(*Letter)) {
	mayClear := !now.Before(l.nextClearance)
	for e := range l.outbox.all() {
		switch letter := e.letter; {
		case now.Before(e.due):
		case letter.GetTo() == nil:
			e.postpone(now)
			send(&Letter{Kind: Open, From: letter.GetFrom(), Id: letter.GetId(), Target: letter.GetTarget(), Players: letter.GetPlayers()})
		case e.version > l.saved:
		case e.attempts >= maxAttempts && letter.GetParked() == nil:
			// Parking changes what is saved, so it must come as a delivery, which a replay repeats.
			e.attempts = maxAttempts - 1 // if the sender keeps it, repeats and reminders take turns
			e.postpone(now)
			send(&Letter{Kind: Overdue, From: letter.GetFrom(), To: letter.GetFrom(), Id: letter.GetId(), Refusal: &storagepb.Cause{Reason: e.setback}})
		case e.attempts == 0 || e.cleared:
			e.attempts, e.cleared = e.attempts+1, false
			send(e.postpone(now))
		case mayClear:
			l.WantSave()
			e.version, e.cleared, l.nextClearance = l.version, true, now.Add(RetryInterval)
		}
	}
}

// postpone sets when the entry is due again, and returns its letter.
func (e *entry) postpone(now time.Time) *Letter {
	e.pause = NextPause(e.pause)
	e.due = now.Add(e.pause)
	return e.letter
}
