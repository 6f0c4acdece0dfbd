package tactus

import (
	"cmp"

	"github.com/tactus-go/tactus/internal/stats"
)

// Stats is a server's gauges, and its totals since it started.
type Stats struct {
	// Sessions counts the players who are connected, or may still come back. Players counts those in worlds.
	Connections, Sessions, Players, Worlds, Services int
	// Lanes counts the connections whose unreliable messages take the lane now, and LaneFallbacks the times that one fell silent.
	Lanes         int
	LaneFallbacks uint64
	// DroppedTicks were skipped after a stall. FailedTicks ended in a panic.
	Ticks, DroppedTicks, FailedTicks uint64
	// Overloaded says that the server lacks processor time, and refuses new players. Overloads counts how often that has begun.
	Overloaded bool
	Overloads  uint64
	// ThinnedWorlds send fewer snapshots, for their own load or the server's. ShedSnapshots were not sent.
	ThinnedWorlds int
	ShedSnapshots uint64
	// FailedHandlers counts the errors and panics of handlers, receivers and hooks.
	FailedHandlers uint64
	// FailedSaves and FailedRecordings are tried again. A world that fails its restore does not run.
	FailedSaves, FailedRecordings, FailedRestores uint64
	// Parked counts the durable messages that wait in the store: see [Server.Parked]. In a cluster, one node counts them all.
	Parked int
	// FailedStoreCalls counts the calls to the store that failed or hung. StoreFailure is the cause of the last, until the store works again.
	FailedStoreCalls uint64
	StoreFailure     string
	// HeldFrames counts the times that a client's stream had to wait for its earlier packets.
	HeldFrames uint64
	// Bytes are counted above the transport: streams and datagrams together.
	BytesSent, BytesReceived uint64
	// Dropped counts discarded messages by the reasons in docs/limits.md.
	Dropped map[string]uint64
	// Closed counts closed connections by the codes of package session.
	Closed map[string]uint64
}

// Stats returns the server's figures now.
func (s *Server) Stats() Stats {
	c := s.counters
	return Stats{
		Parked:           int(c.Parked.Load()),
		FailedStoreCalls: c.FailedStoreCalls.Load(),
		StoreFailure:     cmp.Or(c.StoreOutage.Load(), new(stats.Outage)).Cause,
		Connections:      int(c.Connections.Load()),
		Lanes:            int(c.Lanes.Load()),
		LaneFallbacks:    c.LaneFallbacks.Load(),
		Sessions:         int(c.Sessions.Load()),
		Services:         int(c.Services.Load()),
		Worlds:           int(c.Worlds.Load()),
		Players:          int(c.Players.Load()),
		Ticks:            c.Ticks.Load(),
		DroppedTicks:     c.DroppedTicks.Load(),
		FailedTicks:      c.FailedTicks.Load(),
		Overloaded:       c.OverloadedSince.Load() != nil,
		Overloads:        c.Overloads.Load(),
		ThinnedWorlds:    int(c.ThinnedWorlds.Load()),
		ShedSnapshots:    c.ShedSnapshots.Load(),
		FailedHandlers:   c.FailedHandlers.Load(),
		FailedSaves:      c.FailedSaves.Load(),
		FailedRecordings: c.FailedRecordings.Load(),
		FailedRestores:   c.FailedRestores.Load(),
		HeldFrames:       c.HeldFrames.Load(),
		BytesSent:        c.BytesSent.Load(),
		BytesReceived:    c.BytesReceived.Load(),
		Dropped:          c.Drops(),
		Closed:           c.Closes(),
	}
}
