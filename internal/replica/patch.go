package replica

// The value of a list, a map or a nested message is its protobuf records, or a patch to them.
//
//	value:  size << 1 | is a patch, and then so many bytes
//	patch:  count, count × step, writes to its end
//	step:   age, count, count × (keep, remove, insert)
//	write:  skip, size, bytes
//
// The client may hold the entity at any tick from the base on, so a patch must fit them all. A step is one tick's
// changes of length, and the client makes those that it lacks. The writes are all that changed, as it is now.

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"

	"github.com/tactus-go/tactus/internal/wire"
)

var (
	errPatchOutside = errors.New("a patch reaches outside its field")
	errPatchTooLong = errors.New("a patch has too many steps, or inserts too much")
	errWholePatched = errors.New("a whole entity holds a patch")
)

// appendCollection appends the value for a client that holds the entity at base: a patch, if that is smaller.
func (ds *deltas) appendCollection(c *collection, base uint64) {
	content, isPatch := c.records, uint64(0)
	if c.reaches(base) {
		if ds.patch = c.appendPatch(ds.patch[:0], base, ds.tick); len(ds.patch) < len(content) {
			content, isPatch = ds.patch, 1
		}
	}
	ds.arena = append(binary.AppendUvarint(ds.arena, uint64(len(content))<<1|isPatch), content...)
}

func (c *collection) appendPatch(b []byte, base, tick uint64) []byte {
	splices := c.splicesAfter(base)
	var steps uint64
	for rest := splices; len(rest) > 0; rest = c.splicesAfter(rest[0].tick) {
		steps++
	}
	b = binary.AppendUvarint(b, steps)
	for len(splices) > 0 {
		rest := c.splicesAfter(splices[0].tick)
		step := splices[:len(splices)-len(rest)]
		b, splices = appendVarints(b, tick-step[0].tick, uint64(len(step))), rest
		for _, s := range step {
			b = appendVarints(b, uint64(s.keep), uint64(s.remove), uint64(s.insert))
		}
	}

	var written, pending span
	flush := func() {
		if pending.size() > 0 {
			b = append(appendVarints(b, uint64(pending.start-written.end), uint64(pending.size())), pending.of(c.records)...)
			written = pending
		}
	}
	for _, m := range c.writes {
		switch {
		case m.tick <= base:
		case pending.size() > 0 && m.start-pending.end <= maxBridged:
			pending.end = m.end
		default:
			flush()
			pending = m.span
		}
	}
	flush()
	return b
}

func appendVarints(b []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		b = binary.AppendUvarint(b, n)
	}
	return b
}

// resolve turns the patches among an entry's values into records. The entity, nil if it comes whole, is older than tick.
func (c *Copy) resolve(r *wire.Reader, e *CopiedEntity, mask, tick uint64) {
	for ; mask != 0; mask &= mask - 1 {
		i := bits.TrailingZeros64(mask)
		switch v := &c.values[i]; {
		case !v.isPatch:
		case e == nil:
			r.Fail(errWholePatched)
		default:
			records, err := patched(e.values[i].bytes, v.bytes, tick-e.Tick)
			if *v = (value{bytes: records}); err != nil {
				r.Fail(err)
			}
		}
	}
}

// patched returns the result of a patch for records that are so many ticks old. It does not change them.
func patched(records, patch []byte, behind uint64) ([]byte, error) {
	r, result, shared := wire.NewReader(patch), records, true
	steps := r.Varint()
	if steps > patchTicks {
		return nil, errPatchTooLong
	}
	for range steps {
		if age := r.Varint(); age < behind {
			result, shared = spliced(&r, result), false
			continue
		}
		for count := r.Varint(); count > 0 && r.Err() == nil; count-- {
			_, _, _ = r.Varint(), r.Varint(), r.Varint()
		}
	}
	if len(result) > len(records)+r.Len() { // all that is inserted and stays is written
		r.Fail(errPatchTooLong)
	}
	for at := uint64(0); r.Len() > 0; {
		skip, content := r.Varint(), r.Bytes(r.Varint())
		if left := uint64(len(result)) - at; skip > left || uint64(len(content)) > left-skip {
			r.Fail(errPatchOutside)
			break
		}
		if at += skip; shared && !bytes.HasPrefix(result[at:], content) {
			result, shared = slices.Clone(result), false
		}
		if !shared {
			copy(result[at:], content)
		}
		at += uint64(len(content))
	}
	return result, r.Err()
}

// spliced reads a step's splices, and returns a copy of the records with zeros for what they insert.
func spliced(r *wire.Reader, records []byte) []byte {
	result := make([]byte, 0, len(records)+r.Len())
	for count := r.Varint(); count > 0 && r.Err() == nil; count-- {
		keep, remove, insert := r.Varint(), r.Varint(), r.Varint()
		switch left := uint64(len(records)); {
		case keep > left || remove > left-keep:
			r.Fail(errPatchOutside)
		case insert > maxEntity || uint64(len(result))+keep+insert > maxEntity:
			r.Fail(errPatchTooLong)
		default:
			result = append(append(result, records[:keep]...), make([]byte, insert)...)
			records = records[keep+remove:]
		}
	}
	if len(result)+len(records) > maxEntity {
		r.Fail(errPatchTooLong)
	}
	return append(result, records...)
}
