// Package replica keeps a client's copy of a world's entities equal to the
// server's. It has no goroutine, socket or clock.
//
// On the server, a [Source] holds the entities, finds what changed at each
// snapshot tick, and builds each [Viewer]'s snapshot. On the client, a [Copy]
// applies them. Entities enter and leave on the stream. Changes go in datagrams,
// as the absolute values of the fields that changed since the entity's base: the
// last tick at which the client is known to hold it.
//
// entry.go and patch.go have the format, and docs/protocol.md the rules.
package replica
