package server_test

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tactus-go/tactus/session"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func expectBetween[T cmp.Ordered](t *testing.T, what string, got, lowest, highest T) {
	t.Helper()
	if got < lowest || got > highest {
		t.Errorf("%s: got %v, want from %v to %v", what, got, lowest, highest)
	}
}

func expectEvents(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("events:\n got %q\nwant %q", got, want)
	}
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %q", part, text)
		}
	}
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	expectText(t, err.Error(), parts...)
}

func expectCause(t *testing.T, err error, code session.Code, parts ...string) {
	t.Helper()
	if cause, _ := errors.AsType[*session.Error](err); cause == nil || cause.Code != code {
		t.Fatalf("got %#v, want the code %s", err, code)
	}
	expectText(t, err.Error(), parts...)
}

// logged returns the lines of the server's log that hold the text.
func (s *stage) logged(text string) []string {
	return slices.DeleteFunc(strings.Split(s.Log(), "\n"), func(line string) bool { return !strings.Contains(line, text) })
}

// expectLogged checks that exactly one line of the log holds the text, and that it holds the parts too.
func (s *stage) expectLogged(text string, parts ...string) {
	s.t.Helper()
	lines := s.logged(text)
	if len(lines) != 1 {
		s.t.Fatalf("%d lines of the log hold %q, want 1", len(lines), text)
	}
	expectText(s.t, lines[0], parts...)
}

func (s *stage) expectGauges(connections, worlds, players int) {
	s.t.Helper()
	now := s.Stats()
	expect(s.t, "connections, worlds and players", [3]int{now.Connections, now.Worlds, now.Players}, [3]int{connections, worlds, players})
}
