package sim

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/stats"
)

// PanicError is a panic in game code.
type PanicError struct {
	Value any
	Stack string
}

func (e *PanicError) Error() string { return fmt.Sprintf("panic: %v", e.Value) }

// try runs game code, and turns its panic into an error.
func try(f func() error) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = &PanicError{Value: v, Stack: string(debug.Stack())}
		}
	}()
	return f()
}

// ErrorAttrs returns an error's attributes for the log, with the stack of a panic.
func ErrorAttrs(err error) []any {
	if p, ok := errors.AsType[*PanicError](err); ok {
		return []any{"error", err, "stack", p.Stack}
	}
	return []any{"error", err}
}

// call runs a hook, and reports its failure.
func (w *World) call(failure string, f func() error) {
	if err := try(f); err != nil {
		w.fail(failure, "", err)
	}
}

func (w *World) fail(failure, subject string, err error, attrs ...any) {
	w.config.Counters.FailedHandlers.Add(1)
	w.report(slog.LevelError, failure, subject, err, attrs...)
}

// report logs a fault, throttled separately for each message and subject. The
// subject, a type's name or nothing, must not be of a client's choosing.
func (w *World) report(level slog.Level, message, subject string, err error, attrs ...any) {
	throttle := w.throttles[message+subject]
	if throttle == nil {
		throttle = new(stats.Throttle)
		w.throttles[message+subject] = throttle
	}
	count, due := throttle.Occur(w.wall)
	if !due {
		return
	}
	attrs = append(attrs, "tick", w.tick, "count", count)
	if subject != "" {
		attrs = append(attrs, "type", subject)
	}
	if err != nil {
		attrs = append(attrs, ErrorAttrs(err)...)
	}
	w.log.Log(context.Background(), level, message, attrs...)
}

func (w *World) reportEntity(e *replica.Entity, err error) {
	t := e.Table()
	w.report(slog.LevelError, "an entity cannot be encoded", string(t.Type.Descriptor().FullName()), err,
		"table", t.Name, "entity", e.ID())
}
