package stats

import "time"

// Outage is a run of failed calls to the store. Nobody changes one.
type Outage struct {
	Since, Last time.Time
	Cause       string // of the last
}
