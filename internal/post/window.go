package post

// windowSize is how many new letters may be on their way to one receiver. With their
// releases and a repeat of each, they fit into a service's mailbox of the default size.
const windowSize = 256

// window paces a burst by its receipts. Otherwise all but a mailbox's worth would be dropped,
// at each repeat again. If the receipts stop, it holds nothing back, so that parking comes on time.
type window struct {
	to       Address
	open     int      // the letters that have a place in it
	held     []*entry // oldest first
	answered uint64
}

// enter gives a letter a place in its window, or else holds it.
func (l *Ledger) enter(e *entry) bool {
	to := AddressOf(e.letter.GetTo())
	if l.OneWindow {
		to = Address{}
	}
	w := l.windows[to]
	if w == nil {
		w = &window{to: to}
		l.windows[to] = w
	}
	if w.open == windowSize {
		w.held = append(w.held, e)
		return false
	}
	w.seat(e)
	return true
}

func (w *window) seat(e *entry) {
	w.open++
	e.window, e.answered = w, w.answered
}

// leave gives a letter's place, if it has one, to the next that is held.
func (l *Ledger) leave(e *entry) {
	w := e.window
	if w == nil {
		return
	}
	w.open, e.window = w.open-1, nil
	for ; len(w.held) > 0 && w.open < windowSize; w.held[0], w.held = nil, w.held[1:] {
		if next := w.held[0]; next.letter != nil {
			w.seat(next)
			l.clear(next)
		}
	}
	if w.open == 0 {
		delete(l.windows, w.to)
	}
}

// unanswered follows an attempt at a letter that has had no verdict.
func (l *Ledger) unanswered(e *entry) {
	w := e.window
	if w == nil {
		return
	}
	if e.answered == w.answered {
		for _, held := range w.held {
			l.clear(held)
		}
		w.held = nil
	}
	if e.answered = w.answered; e.attempts > 1 {
		l.leave(e)
	}
}
