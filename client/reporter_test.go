package client

import (
	"testing"

	"github.com/tactus-go/tactus/internal/wire"
)

func TestAReportWithAPressHasRoomForTheInputsOfARoundTrip(t *testing.T) {
	var r reporter
	for i := range 30 {
		r.add(wire.Input{Gaps: make(wire.Gaps, wire.MaxGaps), Payload: []byte{byte(i)}, Press: i == 0})
		r.forget(0)
		if left := r.encode(1, wire.Ack{}, r.inputs); left > 0 {
			t.Fatalf("input %d has to wait for the press to be applied", r.last)
		}
		r.count(0, true)
	}
}

func TestAPressIsRepeatedOnTheStreamToo(t *testing.T) { // the server drops what comes in a flood, as after a stall
	var r reporter
	for i := range 3 {
		r.add(wire.Input{Press: i == 1})
		r.count(0, false)
	}
	if len(r.inputs) != 2 || !r.inputs[0].Press || !r.hasRepeats() {
		t.Errorf("it keeps %v", r.inputs)
	}
	r.forget(2)
	if r.count(0, false); len(r.inputs) > 0 {
		t.Errorf("once the press is applied it keeps %v", r.inputs)
	}
}
