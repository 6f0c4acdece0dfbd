package actors

import "time"

// worldMeter times a world's deliveries.
type worldMeter struct{}

func (*worldMeter) begin(any) time.Time { return time.Time{} }

func (*worldActor) measure(any, time.Time) {}
