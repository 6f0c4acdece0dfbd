package admin

// Package net/http/pprof is not used, since importing it adds its routes to
// http.DefaultServeMux, which a game may be serving to the public.

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"time"
)

const (
	defaultRecording = 30 // seconds
	maxRecording     = 300
)

func listProfiles(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprint(w, "/debug/pprof/profile?seconds=30\n/debug/pprof/trace?seconds=5\n")
	for _, p := range pprof.Profiles() {
		fmt.Fprintf(w, "/debug/pprof/%s\n", p.Name())
	}
}

func serveProfile(w http.ResponseWriter, r *http.Request) {
	seconds, badSeconds := number(r, "seconds", maxRecording)
	debug, badDebug := number(r, "debug", 2)
	name := r.PathValue("name")
	switch profile, err := pprof.Lookup(name), cmp.Or(badSeconds, badDebug); {
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadRequest)
	case name == "profile":
		record(w, r, seconds, pprof.StartCPUProfile, pprof.StopCPUProfile)
	case name == "trace":
		record(w, r, seconds, trace.Start, trace.Stop)
	case profile == nil:
		http.Error(w, "there is no such profile: /debug/pprof/ lists them", http.StatusNotFound)
	case seconds > 0:
		http.Error(w, "only profile and trace take seconds: fetch this one twice, and compare with pprof's -base", http.StatusBadRequest)
	default:
		if r.FormValue("gc") == "1" {
			runtime.GC()
		}
		_ = profile.WriteTo(w, int(debug)) // only if the client has gone
	}
}

// record streams a recording until its time is up or its client has gone.
func record(w http.ResponseWriter, r *http.Request, seconds uint64, start func(io.Writer) error, stop func()) {
	length := time.Duration(cmp.Or(seconds, defaultRecording)) * time.Second
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(length + writeTimeout)) // else the usual one stands
	w.Header().Set("Content-Type", "application/octet-stream")
	if err := start(w); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	defer stop()
	select {
	case <-time.After(length):
	case <-r.Context().Done():
	}
}
