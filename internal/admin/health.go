package admin

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

// outage says for how long the store has been failing.
type outage struct {
	Seconds float64 `json:"seconds"`
	Cause   string  `json:"cause"`
}

// outage returns nil while the store works.
func (a *routes) outage() *outage {
	o := a.Counters.StoreOutage.Load()
	if o == nil {
		return nil
	}
	return &outage{Seconds: time.Since(o.Since).Seconds(), Cause: o.Cause}
}

// overload says for how long the node has been shedding load.
type overload struct {
	Seconds float64 `json:"seconds"`
}

// overload returns nil while the node keeps up.
func (a *routes) overload() *overload {
	since := a.Counters.OverloadedSince.Load()
	if since == nil {
		return nil
	}
	return &overload{Seconds: time.Since(*since).Seconds()}
}

// health decides restarts, so a failing store or an overload leaves its status alone: a restart would make either worse.
// Details are for those with the token, since a private world's key lets a player in, and a store's error may name its host.
func (a *routes) health(w http.ResponseWriter, r *http.Request) {
	var lines []string
	status, trusted := http.StatusOK, a.guard.trusts(r)
	if stuck := a.stuckWorlds(); len(stuck) > 0 {
		status, lines = http.StatusServiceUnavailable, append(lines, fmt.Sprintf("stuck worlds: %d", len(stuck)))
		if trusted {
			for _, s := range stuck {
				lines = append(lines, fmt.Sprintf("%s: %.0f s in %s", s.address(), s.Stuck.Seconds, s.Stuck.In))
			}
		}
	}
	if outage := a.outage(); outage != nil {
		lines = append(lines, fmt.Sprintf("the store is failing, and has been for %.0f s", outage.Seconds))
		if trusted {
			lines = append(lines, "cause: "+outage.Cause)
		}
	}
	if overload := a.overload(); overload != nil {
		lines = append(lines, fmt.Sprintf("the server is overloaded, and has been for %.0f s", overload.Seconds))
	}
	if len(lines) == 0 {
		lines = []string{"ok"}
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprintln(w, strings.Join(lines, "\n"))
}

func (a *routes) readiness(w http.ResponseWriter, _ *http.Request) {
	if !a.Ready() {
		http.Error(w, "not ready", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ready")
}
