package actors

// monitor is a node's state as regards watching its worlds.
type monitor struct{}
