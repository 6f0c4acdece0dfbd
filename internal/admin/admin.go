// Package admin serves a server's health, metrics, profiles and inspector.
package admin

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/tactus-go/tactus/internal/stats"
)

// Config says what the admin port shows. Any goroutine may call its functions.
type Config struct {
	// Token, unless it is empty, is needed for all but health, readiness and the page's own files.
	Token    string
	Log      *slog.Logger
	Counters *stats.Counters
	// Ready reports whether the server takes players.
	Ready func() bool
	// Nodes lists a cluster's nodes, and Drain moves the worlds off one. Both are nil without a cluster.
	Nodes func() []Node
	Drain func(ctx context.Context, id string) error
}

// Node is one server of a cluster.
type Node struct {
	ID       string `json:"id"`
	Address  string `json:"address"`
	Self     bool   `json:"self"`
	Draining bool   `json:"draining"`
	Worlds   int    `json:"worlds"`
	Players  int    `json:"players"`
}

type routes struct {
	Config
	guard guard
}

// Handler returns the admin port's routes.
func Handler(config Config) http.Handler {
	a := &routes{Config: config, guard: guard{token: cleanToken(config.Token)}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /readyz", a.readiness)
	return a.guard.againstOtherSites(mux)
}

func (a *routes) readiness(w http.ResponseWriter, _ *http.Request) {
	if !a.Ready() {
		http.Error(w, "not ready", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ready")
}
