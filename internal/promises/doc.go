// Package promises holds, in testdata, what later releases are compared with:
//
//   - go-api.zip, protos.binpb, client-api.txt and flags.txt, by scripts/check-promises.
//   - wire-v1-*.json, sessions in version 1 of the protocol. Its tests play the client's
//     half to today's server, and the server's half to today's client.
//
// The stored formats have their golden files beside the code that reads them.
package promises
