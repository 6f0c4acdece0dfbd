package transport

import (
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestFailedHandshakesAreThrottledApartFromOtherHTTPErrors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var text strings.Builder
		log := newHTTPLog(slog.New(slog.NewTextHandler(&text, &slog.HandlerOptions{Level: slog.LevelDebug})))
		for range 6 {
			log.Print("http: TLS handshake error: EOF")
			log.Print("http: panic serving")
			time.Sleep(time.Second)
		}
		lines := strings.Split(strings.TrimSpace(text.String()), "\n")
		want := []string{`EOF" count=1`, `serving" count=1`, `EOF" count=6`, `serving" count=6`}
		for i, end := range want {
			if len(lines) != len(want) || !strings.HasSuffix(lines[i], end) {
				t.Fatalf("got %q, want lines that end in %q", lines, want)
			}
		}
	})
}
