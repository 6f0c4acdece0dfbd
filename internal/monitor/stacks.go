package monitor

import (
	"fmt"
	"runtime/pprof"
	"strings"
	"sync"
	"time"

	"github.com/tactus-go/tactus/internal/patience"
)

// stacks finds an actor's stack in the goroutine profile. Unlike [runtime.Stack],
// that has each goroutine's labels, and lets the others run while it is taken.
type stacks struct {
	mu      sync.Mutex
	records map[string]string // by their labels; actors that stick together, as on one lock, share a profile
	taken   time.Time
}

func (s *stacks) of(label, name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.taken) > patience.Stuck/4 {
		s.records, s.taken = profileActors(), time.Now()
	}
	var stack strings.Builder
	for line := range strings.Lines(s.records[fmt.Sprintf("{%q:%q}", label, name)]) {
		if call, ok := strings.CutPrefix(line, "#\t"); ok {
			_, call, _ = strings.Cut(call, "\t") // without its address
			function, place, _ := strings.Cut(strings.TrimSpace(call), "\t")
			function, _, _ = strings.Cut(function, "+0x")
			fmt.Fprintf(&stack, "%s\n\t%s\n", function, strings.TrimSpace(place))
		}
	}
	return stack.String()
}

// profileActors leaves out the goroutines that a world or a service has started, which inherit its label.
func profileActors() map[string]string {
	var text strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&text, 1) // a Builder never fails
	records := map[string]string{}
	for record := range strings.SplitSeq(text.String(), "\n\n") {
		if strings.Contains(record, "actors.(*worldActor).Receive") || strings.Contains(record, "actors.(*serviceActor).Receive") {
			_, rest, _ := strings.Cut(record, "# labels: ")
			labels, calls, _ := strings.Cut(rest, "\n")
			records[labels] += calls + "\n"
		}
	}
	return records
}
