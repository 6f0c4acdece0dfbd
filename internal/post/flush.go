package post

import (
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
	l.flushOutbox(now, send)
	for e := l.reminders.next(l.saved, now); e != nil; e = l.reminders.next(l.saved, now) {
		send(l.reminders.postpone(now, e))
	}
	for _, once := range []*entries{&l.releases, &l.strays} {
		for e := once.oldest(); e != nil && e.version <= l.saved; e = once.oldest() {
			letter := e.letter
			once.remove(letter.GetId())
			send(letter)
		}
	}
	for e := l.notices.next(l.saved, now); e != nil; e = l.notices.next(l.saved, now) {
		send(e.letter)
	}
}

// Due returns when Flush may next have something to repeat, or zero.
func (l *Ledger) Due() time.Time {
	letter, receipt := l.sends.due(), l.reminders.due()
	if letter.IsZero() || !receipt.IsZero() && receipt.Before(letter) {
		return receipt
	}
	return letter
}

// clear has a letter that is repeated, or was held, wait for a save of its own. That shows that the sender
// still owns its record: a successor may have seen the letter through, and the receiver forgotten it.
func (l *Ledger) clear(e *entry) {
	l.WantSave()
	e.version, e.cleared = l.version, true
	l.sends.afterSave(e)
}

func (l *Ledger) flushOutbox(now time.Time, send func(*Letter)) {
	mayClear := !now.Before(l.nextClearance)
	for e := l.sends.next(l.saved, now); e != nil; e = l.sends.next(l.saved, now) {
		switch letter := e.letter; {
		case letter.GetTo() == nil:
			l.sends.postpone(now, e)
			send(&Letter{Kind: Open, From: letter.GetFrom(), Id: letter.GetId(), Target: letter.GetTarget(), Players: letter.GetPlayers()})
		case e.attempts >= maxAttempts && letter.GetParked() == nil:
			// Parking changes what is saved, so it must come as a delivery, which a replay repeats.
			e.attempts = maxAttempts - 1 // if the sender keeps it, repeats and reminders take turns
			l.sends.postpone(now, e)
			send(&Letter{Kind: Overdue, From: letter.GetFrom(), To: letter.GetFrom(), Id: letter.GetId(), Refusal: &storagepb.Cause{Reason: e.setback}})
		case e.attempts == 0 && !e.cleared && !l.enter(e):
		case e.attempts == 0 || e.cleared:
			e.attempts, e.cleared = e.attempts+1, false
			send(l.sends.postpone(now, e))
		case mayClear:
			l.nextClearance = now.Add(RetryInterval)
			l.clear(e)
			l.unanswered(e)
		default:
			l.sends.at(l.nextClearance, e)
		}
	}
}
