package sim

// RecordCheckpoint adds a checkpoint to the recording now, whether or not one is due.
func (w *World) RecordCheckpoint() { w.recordCheckpoint() }

// Hash returns what a recording has of the last snapshot tick.
func (w *World) Hash() uint32 { return w.hash() }
