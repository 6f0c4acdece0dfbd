package bots

import (
	"fmt"
	"time"

	"github.com/tactus-go/tactus/client"
)

// meter holds each playing client's figures as of the last status line.
type meter map[*client.Client]client.Stats

func (m meter) add(c *client.Client) { m[c] = c.Stats() }

// status describes the average bot since the last call.
func (m meter) status(interval time.Duration) string {
	var rtt time.Duration
	var snapshots, received uint64
	for c, before := range m {
		if c.Err() != nil {
			delete(m, c)
			continue
		}
		now := c.Stats()
		rtt += now.RTT
		snapshots += now.Snapshots - before.Snapshots
		received += now.BytesReceived - before.BytesReceived
		m[c] = now
	}
	if len(m) == 0 {
		return "bots 0"
	}
	bots, seconds := float64(len(m)), interval.Seconds()
	return fmt.Sprintf("bots %d, each: ping %.1f ms, %.0f snapshots/s, in %.1f kB/s",
		len(m), 1000*rtt.Seconds()/bots, float64(snapshots)/bots/seconds, float64(received)/1000/bots/seconds)
}
