package replica

import (
	"errors"
	"math"
)

// quantizer maps a float to a number of the given bits and back. With no bits it is unused.
type quantizer struct {
	bits     uint32
	min, max float64
	angle    bool
}

func (q quantizer) check() error {
	ranged := q.min != 0 || q.max != 0
	switch {
	case q.bits == 1 || q.bits > 32:
		return errors.New("bits must be from 2 to 32")
	case q.angle && ranged:
		return errors.New("an angle always spans a full turn: remove min and max")
	case q.bits == 0 && ranged:
		return errors.New("min and max do nothing without bits: add bits")
	case q.bits > 0 && !q.angle && (!(q.min < q.max) || math.IsInf(q.max-q.min, 0)):
		return errors.New("bits needs a finite range: set min below max, or set angle")
	}
	return nil
}

// size returns the bytes that a quantized value takes.
func (q quantizer) size() int { return int(q.bits+7) / 8 }

// steps is even, so that the middle of the range, often zero, is exact.
func (q quantizer) steps() float64 {
	if q.angle {
		return float64(uint64(1) << q.bits)
	}
	return float64(uint64(1)<<q.bits - 2)
}

// zero is the number that the steps of a range leave over. It stands for zero, which may lie between two of them.
func (q quantizer) zero() uint32 { return 1<<q.bits - 1 }

func (q quantizer) quantize(v float64) uint32 {
	n := q.nearestStep(v)
	if !q.angle && (v == 0 || q.min < 0 && q.max > 0) && math.Abs(v) < math.Abs(v-q.restore(n)) {
		return q.zero()
	}
	return n
}

func (q quantizer) nearestStep(v float64) uint32 {
	share := (v - q.min) / (q.max - q.min)
	if q.angle {
		turns := v / (2 * math.Pi)
		share = turns - math.Floor(turns)
	}
	if !(share > 0) { // NaN too
		return 0
	}
	return uint32(uint64(min(share, 1)*q.steps()+0.5) & (1<<q.bits - 1))
}

func (q quantizer) restore(n uint32) float64 {
	if !q.angle && n == q.zero() {
		return 0
	}
	share := float64(n) / q.steps()
	if !q.angle {
		return q.min + float64(share*(q.max-q.min)) // the conversion forbids a fused multiply-add
	}
	if share > 0.5 {
		share--
	}
	return share * (2 * math.Pi)
}
