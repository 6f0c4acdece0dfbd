package tactustest

import (
	"errors"
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/tactus-go/tactus/internal/fault"
)

// testLog keeps the server's log, copies it to the test's output, and fails the test on a panic.
type testLog struct {
	t           *testing.T
	allowPanics bool

	mu   sync.Mutex
	text strings.Builder
}

func newTestLog(t *testing.T, allowPanics bool) *testLog {
	return &testLog{t: t, allowPanics: allowPanics}
}

func (l *testLog) handler(level slog.Leveler) slog.Handler {
	return slog.NewTextHandler(io.MultiWriter(l, l.t.Output()), &slog.HandlerOptions{Level: level, ReplaceAttr: l.inspect})
}

func (l *testLog) inspect(_ []string, attr slog.Attr) slog.Attr {
	if p, ok := attr.Value.Any().(error); ok && !l.allowPanics {
		if panicked, ok := errors.AsType[*fault.PanicError](p); ok {
			l.t.Errorf("game code panicked: %v\n%s", panicked.Value, panicked.Stack)
		}
	}
	return attr
}

func (l *testLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *testLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
