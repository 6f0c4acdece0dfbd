package service

import (
	"maps"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/post"
)

const (
	// slowFailure is how long a failed attempt must have taken, for its service to need a rest from it.
	slowFailure = 100 * time.Millisecond
	longestRest = time.Minute
)

// Setbacks keeps durable letters that fail slowly from taking up all of their service's time. Such a
// letter rests for as long as it took, and then for twice as long each time. Its type rests for a
// moment, so that what else is in the mailbox has its turn, or for as long again if several of the type
// have failed in a row. Their senders go on repeating them, and then park them.
type Setbacks struct {
	byLetter map[string]setback
	byType   map[protoreflect.FullName]setback
}

type setback struct {
	letter  string
	failure error
	rest    time.Duration
	until   time.Time
}

// Attempt calls try and returns its failure, unless the letter is resting. Then it returns the last one.
func (s *Setbacks) Attempt(l *post.Letter, try func() error) error {
	id, name, began := l.GetId(), l.GetBody().MessageName(), time.Now()
	own, kin := s.byLetter[id], s.byType[name]
	switch {
	case l.GetParked().GetRecalled(): // it runs no handler
		return try()
	case began.Before(own.until):
		return own.failure
	case began.Before(kin.until):
		return kin.failure
	}
	failure := try()
	now := time.Now()
	took := now.Sub(began)
	if failure == nil || took < slowFailure {
		delete(s.byLetter, id)
		delete(s.byType, name)
		return failure
	}

	if s.byLetter == nil {
		s.byLetter, s.byType = map[string]setback{}, map[protoreflect.FullName]setback{}
	}
	maps.DeleteFunc(s.byLetter, func(_ string, old setback) bool { return now.Sub(old.until) > longestRest })
	rest := max(took, min(2*own.rest, longestRest))
	s.byLetter[id] = setback{failure: failure, rest: rest, until: now.Add(rest)}
	rest = slowFailure
	if kin.failure != nil && (kin.letter != id || kin.rest > slowFailure) {
		rest = took
	}
	s.byType[name] = setback{letter: id, failure: failure, rest: rest, until: now.Add(rest)}
	return failure
}
