package admin

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tactus-go/tactus/internal/stats"
)

const namespace = "tactus"

func (a *routes) metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), collector{a})
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

// collector reads the server's own counters when it is scraped.
type collector struct{ *routes }

// Describe describes nothing, which leaves the registry to check what is collected.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	s := scrape(out)
	s.totals(c.Counters)
	s.gauge("stuck_worlds", "Worlds that the watchdog has found stuck.", int64(len(c.stuckWorlds())))
	stuck, _ := c.stuckServices()
	s.gauge("stuck_services", "Services that the watchdog has found stuck.", int64(stuck))
	if source := c.Source(); source != nil {
		source.Meters().collect(out)
		for kind, depth := range source.Backlogs() {
			s.gauge("mailbox_depth", "The most messages that wait for one world or service of the kind.", int64(depth), "kind", kind)
		}
	}
}

// scrape takes metrics, whose labels are pairs of a name and a value.
type scrape chan<- prometheus.Metric

func (s scrape) totals(c *stats.Counters) {
	s.gauge("connections", "Open connections.", c.Connections.Load())
	s.gauge("lanes", "Connections whose unreliable messages take the lane.", c.Lanes.Load())
	s.counter("lane_fallbacks", "Times that a lane fell silent, and its connection took over.", c.LaneFallbacks.Load())
	s.gauge("sessions", "Players who are connected, or may still come back.", c.Sessions.Load())
	s.gauge("players", "Players in worlds.", c.Players.Load())
	s.gauge("worlds", "Running worlds.", c.Worlds.Load())
	s.gauge("services", "Running services.", c.Services.Load())
	s.gauge("parked_messages", "Parked durable messages. In a cluster, one node counts them all.", c.Parked.Load())
	s.gauge("store_failing", "1 while the last read or the last write of the store has failed or hung.", oneIf(c.StoreOutage.Load() != nil))
	s.gauge("overloaded", "1 while the server refuses new players for want of processor time.", oneIf(c.OverloadedSince.Load() != nil))
	s.counter("overloads", "Times that the server has become overloaded.", c.Overloads.Load())
	s.gauge("thinned_worlds", "Worlds that send fewer snapshots, for their own load or the server's.", c.ThinnedWorlds.Load())
	s.counter("shed_snapshots", "Snapshots that such worlds did not send.", c.ShedSnapshots.Load())
	s.counter("failed_store_calls", "Calls to the store that failed or hung.", c.FailedStoreCalls.Load())
	s.counter("ticks", "Ticks run.", c.Ticks.Load())
	s.counter("dropped_ticks", "Ticks skipped after a stall.", c.DroppedTicks.Load())
	s.counter("failed_ticks", "Ticks that ended in a panic.", c.FailedTicks.Load())
	s.counter("failed_handlers", "Errors and panics of handlers, receivers and hooks.", c.FailedHandlers.Load())
	s.counter("failed_saves", "Writes to the store that failed.", c.FailedSaves.Load())
	s.counter("failed_restores", "Checkpoints that could not be restored.", c.FailedRestores.Load())
	s.counter("failed_recordings", "Writes to recordings that failed.", c.FailedRecordings.Load())
	s.counter("held_frames", "Times that a client's stream waited for its earlier packets.", c.HeldFrames.Load())
	s.counter("sent_bytes", "Bytes sent to clients, above the transport.", c.BytesSent.Load())
	s.counter("received_bytes", "Bytes received from clients, above the transport.", c.BytesReceived.Load())
	for reason, n := range c.Drops() {
		s.counter("dropped_messages", "Discarded messages.", n, "reason", reason)
	}
	for reason, n := range c.Closes() {
		s.counter("closed_connections", "Closed connections.", n, "reason", reason)
	}
}

func oneIf(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

func (s scrape) gauge(name, help string, value int64, labels ...string) {
	s.add(prometheus.NewConstMetric(describe(name, help, labels), prometheus.GaugeValue, float64(value)))
}

func (s scrape) counter(name, help string, value uint64, labels ...string) {
	s.add(prometheus.NewConstMetric(describe(name+"_total", help, labels), prometheus.CounterValue, float64(value)))
}

// add leaves out a metric whose label is not valid UTF-8.
func (s scrape) add(m prometheus.Metric, err error) {
	if err == nil {
		s <- m
	}
}

func describe(name, help string, pairs []string) *prometheus.Desc {
	labels := prometheus.Labels{}
	for i := 0; i < len(pairs); i += 2 {
		labels[pairs[i]] = pairs[i+1]
	}
	return prometheus.NewDesc(namespace+"_"+name, help, nil, labels)
}
