package tactus

// Stats is a server's gauges, and its totals since it started.
type Stats struct {
	Connections, Worlds, Players int
	// DroppedTicks were skipped after a stall. FailedTicks ended in a panic.
	Ticks, DroppedTicks, FailedTicks uint64
	// FailedHandlers counts the errors and panics of handlers, receivers and hooks.
	FailedHandlers uint64
	// Bytes are counted above the transport: streams and datagrams together.
	BytesSent, BytesReceived uint64
	// Dropped counts discarded messages by the reasons in docs/architecture.md.
	Dropped map[string]uint64
}

// Stats returns the server's figures now.
func (s *Server) Stats() Stats {
	c := s.counters
	return Stats{
		Connections:    int(c.Connections.Load()),
		Worlds:         int(c.Worlds.Load()),
		Players:        int(c.Players.Load()),
		Ticks:          c.Ticks.Load(),
		DroppedTicks:   c.DroppedTicks.Load(),
		FailedTicks:    c.FailedTicks.Load(),
		FailedHandlers: c.FailedHandlers.Load(),
		BytesSent:      c.BytesSent.Load(),
		BytesReceived:  c.BytesReceived.Load(),
		Dropped:        c.Drops(),
	}
}
