// Package vectors holds, in testdata, the examples that every implementation of
// docs/protocol.md must agree on. Its tests hold the Go codec to them, and
// client/js does the same for TypeScript.
//
//   - messages.json: frames, control messages, packets and reports.
//   - encoded.json: what the server's encoder writes, and what a client makes of it.
//   - crafted.json: snapshots that are malformed, or that a short run cannot produce.
//
// After a deliberate change to the encoder, rewrite encoded.json with
//
//	go test ./internal/vectors -update
package vectors
