package service

import (
	"maps"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/session"
)

const (
	// slowFailure is how long a failed attempt must have taken, for its service to need a rest from it.
	slowFailure = 100 * time.Millisecond
	// restFactor is how many times as long as a slow failure the service rests from all letters that have failed so.
	restFactor = 3
	// setbackLife is how long such a letter is remembered.
	setbackLife = time.Hour
)

var errResting = &session.Error{Code: session.Busy, Reason: "The message was not tried"}

// setbacks keeps durable letters that fail slowly from taking up their service's time. It turns
// some attempts away: their senders go on repeating them, and then park them.
type setbacks struct {
	failed map[string]time.Time // when each such letter last did
	rested time.Time            // until then, none of those is tried
	// quiet has, for a type, until when no letter of it is tried, since it may have more that will fail.
	quiet map[protoreflect.FullName]time.Time
}

// attempt calls try, unless the letter must wait. It returns the cause of a setback, or nil.
func (s *setbacks) attempt(l *post.Letter, try func() error) *session.Error {
	id, name, began := l.GetId(), l.GetBody().MessageName(), time.Now()
	known := !s.failed[id].IsZero() || l.GetParked().GetSetBack()
	if began.Before(s.quiet[name]) || known && began.Before(s.rested) {
		return errResting
	}
	err := try()
	if err == nil {
		delete(s.failed, id)
		return nil
	}
	if took, now := time.Since(began), time.Now(); took >= slowFailure {
		if s.failed == nil {
			s.failed, s.quiet = map[string]time.Time{}, map[protoreflect.FullName]time.Time{}
		}
		maps.DeleteFunc(s.failed, func(_ string, last time.Time) bool { return now.Sub(last) > setbackLife })
		s.failed[id], s.rested = now, now.Add(restFactor*took)
		s.quiet[name] = now.Add(took)
		if known { // long enough for what else is in the mailbox to have its turn
			s.quiet[name] = now.Add(slowFailure)
		}
	}
	return post.Failure(err)
}
