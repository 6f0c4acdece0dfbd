// Package fault contains the panics and errors of a game's code, and logs them without flooding.
package fault

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/session"
)

// PanicError is a panic in a game's code.
type PanicError struct {
	Value any
	Stack string
}

func (e *PanicError) Error() string { return fmt.Sprintf("panic: %v", e.Value) }

// Try runs a game's code, and turns its panic into an error.
func Try(f func() error) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = &PanicError{Value: v, Stack: string(debug.Stack())}
		}
	}()
	return f()
}

// Call is Try for code that returns nothing.
func Call(f func()) error {
	return Try(func() error {
		f()
		return nil
	})
}

// Attrs returns an error's attributes for the log, with the stack of a panic.
func Attrs(err error) []any {
	if p, ok := errors.AsType[*PanicError](err); ok {
		return []any{"error", err, "stack", p.Stack}
	}
	return []any{"error", err}
}

// ErrInternal is what a player or another actor is told of an error that is not meant for it.
var ErrInternal = &session.Error{Code: session.Internal, Reason: "Something went wrong on the server"}

// Refusal returns the error meant for a player that err holds, or nil.
func Refusal(err error) *session.Error {
	refusal, _ := errors.AsType[*session.Error](err)
	return refusal
}

// ForOthers returns what a player or another actor may be told of an error. It keeps nil.
func ForOthers(err error) *session.Error {
	if refusal := Refusal(err); err == nil || refusal != nil {
		return refusal
	}
	return ErrInternal
}

// Unhandled returns the refusal of a message that nothing handles.
func Unhandled(name any) *session.Error {
	return &session.Error{Code: session.Unhandled, Reason: fmt.Sprintf("Nothing here handles %v", name)}
}

// Reporter logs faults, throttled separately for each message and subject. It is for one goroutine.
type Reporter struct {
	Log       *slog.Logger
	throttles map[[2]string]*stats.Throttle
}

// Report logs a fault, whose err may be nil. The subject, a type's name or
// nothing, must not be of a client's choosing.
func (r *Reporter) Report(now time.Time, level slog.Level, message, subject string, err error, attrs ...any) {
	key := [2]string{message, subject}
	if r.throttles[key] == nil {
		if r.throttles == nil {
			r.throttles = map[[2]string]*stats.Throttle{}
		}
		r.throttles[key] = new(stats.Throttle)
	}
	count, due := r.throttles[key].Occur(now)
	if !due {
		return
	}
	attrs = append(attrs, "count", count)
	if subject != "" {
		attrs = append(attrs, "type", subject)
	}
	if err != nil {
		attrs = append(attrs, Attrs(err)...)
	}
	r.Log.Log(context.Background(), level, message, attrs...)
}
