package sim

// RecordCheckpoint adds a checkpoint to the recording now, whether or not one is due.
func (w *World) RecordCheckpoint() { w.recordCheckpoint() }
