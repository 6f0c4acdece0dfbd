package transport

import (
	"strings"
	"testing"
)

func FuzzAddress(f *testing.F) {
	for _, seed := range []string{"localhost:4433", ":4433", "4433", "[::1]:4433", "HTTPS://Game.Example/play?x", "ws://localhost", "::1", "a:99999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		a, err := parseAddress(typed)
		if err == nil && a.plain && !isLoopback(a.host) {
			t.Errorf("%s would be dialled without TLS", a)
		}
		if err != nil && !strings.HasPrefix(err.Error(), "invalid address") {
			t.Errorf("got the error %v", err)
		}
		if spaced, spacedErr := parseAddress(" \t" + typed + "\r\n"); spaced != a || (err == nil) != (spacedErr == nil) {
			t.Errorf("with spaces it is %v (%v), and without %v (%v)", spaced, spacedErr, a, err)
		}
	})
}
