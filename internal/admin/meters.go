package admin

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// buckets are in seconds, and densest around the periods of common tick rates.
var buckets = []float64{10e-6, 50e-6, 100e-6, 250e-6, 500e-6, .001, .002, .004, .008, .016, .033, .05, .1, .15, .25, .5, 1, 5}

// Meters are measurements by kind of world or service. Any goroutine may use them, and only a
// name's first use allocates. They are never removed, so no name may be of a client's choosing.
type Meters struct {
	tick, lateness, rtt, handlers *prometheus.HistogramVec
	bytes, datagrams, lost        *prometheus.CounterVec
}

// NewMeters returns meters that have measured nothing.
func NewMeters() *Meters {
	histogram := func(name, help string, labels ...string) *prometheus.HistogramVec {
		return prometheus.NewHistogramVec(prometheus.HistogramOpts{Namespace: namespace, Name: name, Help: help, Buckets: buckets}, labels)
	}
	counter := func(name, help string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}, []string{"kind"})
	}
	return &Meters{
		tick:      histogram("tick_duration_seconds", "The time that a tick takes, with its snapshots and checkpoint.", "kind"),
		lateness:  histogram("tick_lateness_seconds", "How long after it was due a tick began.", "kind"),
		rtt:       histogram("rtt_seconds", "Each connected player's round-trip time, once a second.", "kind"),
		handlers:  histogram("handler_duration_seconds", "The time that handling a client's packet takes.", "kind", "packet"),
		bytes:     counter("snapshot_bytes_total", "Bytes of snapshots."),
		datagrams: counter("snapshot_datagrams_total", "Snapshot datagrams whose fate is known."),
		lost:      counter("lost_snapshot_datagrams_total", "Snapshot datagrams that were lost or overtaken."),
	}
}

func (m *Meters) collect(out chan<- prometheus.Metric) {
	for _, family := range []prometheus.Collector{m.tick, m.lateness, m.rtt, m.handlers, m.bytes, m.datagrams, m.lost} {
		family.Collect(out)
	}
}

// Handled measures a kind's handler for a type of packet.
func (m *Meters) Handled(kind, packet string, took time.Duration) {
	m.handlers.WithLabelValues(kind, packet).Observe(took.Seconds())
}

// Kind returns the meter that all the worlds of a kind share.
func (m *Meters) Kind(name string) *KindMeter {
	return &KindMeter{
		tick: m.tick.WithLabelValues(name), lateness: m.lateness.WithLabelValues(name), rtt: m.rtt.WithLabelValues(name),
		bytes: m.bytes.WithLabelValues(name), datagrams: m.datagrams.WithLabelValues(name), lost: m.lost.WithLabelValues(name),
	}
}

// KindMeter measures the worlds of a kind.
type KindMeter struct {
	tick, lateness, rtt    prometheus.Observer
	bytes, datagrams, lost prometheus.Counter
}

// Ticked measures a tick, and how late it began.
func (k *KindMeter) Ticked(took, late time.Duration) {
	k.tick.Observe(took.Seconds())
	k.lateness.Observe(late.Seconds())
}

// RoundTrip measures one player's round-trip time.
func (k *KindMeter) RoundTrip(rtt time.Duration) { k.rtt.Observe(rtt.Seconds()) }

// Sent counts bytes of snapshots, and the datagrams that clients are known to have applied or lost.
func (k *KindMeter) Sent(bytes, applied, lost uint64) {
	k.bytes.Add(float64(bytes))
	k.datagrams.Add(float64(applied + lost))
	k.lost.Add(float64(lost))
}
