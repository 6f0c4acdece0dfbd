// Package actors holds the server's actors, a file for each. Every client has a session actor, which
// serializes its reliable packets. One datagram actor serializes the unreliable ones. A world actor
// gets its ticks from a catch-up-limited ticker. So a game's state lives in one mailbox, and needs no locks.
//
// A reliable packet goes through connection.go, session.go and world.go; a datagram through
// connection.go, datagram.go and world.go, where ticker.go brings the tick that takes it.
//
// Most actors are shells: each gives its messages to a core, carries out what that asks
// for, and keeps one timer. The rules are in internal/player, internal/host,
// internal/directory and internal/service, and what they say to each other in internal/event.
//
// This is the wiring of package tactus. Programs have no need of it, and its
// exported names, which take internal types, may change.
package actors
