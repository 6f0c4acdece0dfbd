// Package stats counts what a server does, and keeps repeated faults out of its log.
package stats

import (
	"maps"
	"sync"
	"sync/atomic"
	"time"
)

// Counters are one server's totals and gauges. Any goroutine may use them.
type Counters struct {
	Connections, Sessions, Worlds, Services, Players atomic.Int64
	Ticks, DroppedTicks, FailedTicks                 atomic.Uint64
	FailedSaves, FailedRestores, FailedRecordings    atomic.Uint64
	FailedHandlers, HeldFrames                       atomic.Uint64
	BytesSent, BytesReceived                         atomic.Uint64

	Lanes         atomic.Int64 // that are working
	LaneFallbacks atomic.Uint64

	Parked           atomic.Int64
	FailedStoreCalls atomic.Uint64
	StoreOutage      atomic.Pointer[Outage] // nil while the store works

	OverloadedSince          atomic.Pointer[time.Time] // nil unless the node is
	Overloads, ShedSnapshots atomic.Uint64
	ThinnedWorlds            atomic.Int64

	drops      [len(dropNames)]atomic.Uint64
	turnedAway atomic.Pointer[time.Time] // when a connection last was

	mu     sync.Mutex
	closes map[string]uint64
}

// Drop is a reason to discard a message, or to turn a connection away.
type Drop int

// The reasons to discard a message.
const (
	UnknownPacket   Drop = iota // a packet of a type without a handler
	UnknownMessage              // likewise, from an actor or a timer
	NoReceiver                  // a message to an address where nobody is
	NoWorld                     // the client is in no world
	Stale                       // a datagram that was overtaken, or belongs to another view
	DatagramFlood               // too many of one client's datagrams are waiting
	MailboxFull                 // too many messages from other actors are waiting for one
	SlowLink                    // an unreliable packet for a client whose link is behind
	SurplusInput                // an input for which no time was left
	OverRate                    // an unreliable message beyond its connection's rate
	NotFinite                   // a client's NaN or infinity, which became zero
	Unvalidated                 // the start of a QUIC handshake, answered with a demand for proof of its address
	ServerFull                  // a connection beyond the server's limit
	HandshakesFull              // a connection while too many, in all or from its address, are in their handshake
	HandshakeFailed             // a connection that ended or timed out before it had a stream or made a request
	AddressFull                 // a connection beyond its address's limit
	AddressRate                 // a connection too soon after others from its address
	BadOrigin                   // a request from a page whose origin may not connect
	RequestFlood                // an HTTP/3 connection that made request after request
	AwayFull                    // a session that could not wait for its client, since too many were waiting
	NodeUnreachable             // a message for another node that has gone, or is too far behind
	Stalled                     // a packet that should follow one whose handler has not returned
	RecordRate                  // a packet that would have filled a service's empty record too soon after others
	Subscription                // a subscription, or its end, that was refused
	RegistryFull                // a change to the registry for which etcd had no room
	Overloaded                  // a login or a join that was refused for want of processor time
	BadLanePacket               // a packet for the lane that is forged, replayed or cut, or for a lane that is not here
)

var dropNames = [...]string{
	UnknownPacket:   "unknown_packet",
	UnknownMessage:  "unknown_message",
	NoReceiver:      "no_receiver",
	NoWorld:         "no_world",
	Stale:           "stale",
	DatagramFlood:   "datagram_flood",
	MailboxFull:     "mailbox_full",
	SlowLink:        "slow_link",
	SurplusInput:    "surplus_input",
	OverRate:        "over_rate",
	NotFinite:       "not_finite",
	Unvalidated:     "unvalidated",
	ServerFull:      "server_full",
	HandshakesFull:  "handshakes_full",
	HandshakeFailed: "handshake_failed",
	AddressFull:     "address_full",
	AddressRate:     "address_rate",
	BadOrigin:       "bad_origin",
	RequestFlood:    "request_flood",
	AwayFull:        "away_full",
	NodeUnreachable: "node_unreachable",
	Stalled:         "stalled",
	RecordRate:      "record_rate",
	Subscription:    "subscription",
	RegistryFull:    "registry_full",
	Overloaded:      "overloaded",
	BadLanePacket:   "bad_lane_packet",
}

// Drop counts n discarded messages.
func (c *Counters) Drop(reason Drop, n int) { c.drops[reason].Add(uint64(n)) }

// Drops returns the number of discarded messages by the reason's name.
func (c *Counters) Drops() map[string]uint64 {
	drops := make(map[string]uint64, len(dropNames))
	for reason, name := range dropNames {
		drops[name] = c.drops[reason].Load()
	}
	return drops
}

// Close counts a connection that closed. The code must not be of a client's choosing.
func (c *Counters) Close(code string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closes == nil {
		c.closes = map[string]uint64{}
	}
	c.closes[code]++
}

// Closes returns the number of closed connections by code.
func (c *Counters) Closes() map[string]uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.closes)
}
