package replica

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

const (
	// editCost is about what an edit takes in a patch, beside its bytes.
	editCost = 4
	// maxBridged is the longest gap between two edits that is cheaper to send than to skip.
	maxBridged = 2
	// cheapEnough is the cost of a list's edits below which no better pairing is looked for.
	cheapEnough = 24
	// maxCompared is how many messages deep elements are compared. Each level may try two pairings.
	maxCompared = 6
)

// edit replaces a part of the old records with a part of the new.
type edit struct{ before, after span }

func cost(edits []edit) (total int) {
	for _, e := range edits {
		total += editCost + e.after.size()
	}
	return total
}

// differ compares two versions of a field by element. Its edits always make the
// one of the other: how well it pairs the elements decides only how small they are.
type differ struct {
	before, after []byte
	edits         []edit
	depth         int

	elements []span // a stack, of those of the lists being compared
	anchorer
}

// compare returns the edits, in order, between two versions of some of a message's fields. They are valid until the next call.
func (d *differ) compare(of protoreflect.MessageDescriptor, before, after []byte) []edit {
	d.before, d.after, d.edits = before, after, d.edits[:0]
	d.message(of, span{0, uint32(len(before))}, span{0, uint32(len(after))})
	d.before, d.after = nil, nil
	joined := d.edits[:0]
	for _, e := range d.edits {
		if last := len(joined) - 1; last >= 0 && e.after.start-joined[last].after.end <= maxBridged {
			joined[last].before.end, joined[last].after.end = e.before.end, e.after.end
		} else {
			joined = append(joined, e)
		}
	}
	return joined
}

func (d *differ) same(x, y span) bool { return bytes.Equal(x.of(d.before), y.of(d.after)) }

// message pairs two messages' fields by number.
func (d *differ) message(of protoreflect.MessageDescriptor, x, y span) {
	for x.size() > 0 && y.size() > 0 {
		m, n := recordAt(x.of(d.before)).number, recordAt(y.of(d.after)).number
		number, bottom := min(m, n), len(d.elements)
		xs := d.pushRecords(d.before, x, number)
		ys := d.pushRecords(d.after, y, number)
		d.list(of.Fields().ByNumber(number), xs, ys)
		d.elements, x.start, y.start = d.elements[:bottom], xs.end(), ys.end()
	}
	d.bytes(x, y)
}

// sequence is elements that lie end to end.
type sequence struct {
	start    uint32
	elements []span
}

func (s sequence) end() uint32 { return s.from(len(s.elements)).start }
func (s sequence) all() span   { return span{s.start, s.end()} }

func (s sequence) until(i int) sequence { return sequence{s.start, s.elements[:i]} }

func (s sequence) from(i int) sequence {
	if i == 0 {
		return s
	}
	return sequence{s.elements[i-1].end, s.elements[i:]}
}

// pushRecords returns the records at the front of a span that have the number.
func (d *differ) pushRecords(b []byte, in span, number protowire.Number) sequence {
	bottom := len(d.elements)
	for at := in.start; at < in.end; {
		r := recordAt(b[at:in.end])
		if r.number != number {
			break
		}
		d.elements = append(d.elements, span{at, at + uint32(len(r.bytes))})
		at += uint32(len(r.bytes))
	}
	return sequence{in.start, d.elements[bottom:]}
}

// pushPacked returns the numbers in a packed list. Varints have no width.
func (d *differ) pushPacked(b []byte, in span, width uint32) sequence {
	bottom, start := len(d.elements), in.start
	for end := in.start + 1; end <= in.end; end++ {
		if end-start == width || width == 0 && b[end-1] < 0x80 || end == in.end {
			d.elements, start = append(d.elements, span{start, end}), end
		}
	}
	return sequence{in.start, d.elements[bottom:]}
}

// list pairs elements by position or, if that is cheaper, around those that have moved.
// They are records of the field or, without one, plain bytes.
func (d *differ) list(fd protoreflect.FieldDescriptor, xs, ys sequence) {
	first := len(d.edits)
	xs, ys = d.trim(xs, ys)
	d.inPlace(fd, xs, ys)
	inPlace, bottom := len(d.edits), len(d.anchors)
	if cost(d.edits[first:]) < cheapEnough {
		return
	}
	anchors := d.pushAnchors(d.before, d.after, xs.elements, ys.elements)
	if len(anchors) == 0 {
		return
	}
	var next pair
	for _, a := range anchors {
		x, y := d.trim(xs.until(a.x).from(next.x), ys.until(a.y).from(next.y))
		d.inPlace(fd, x, y)
		d.bytes(xs.elements[a.x], ys.elements[a.y]) // only their hashes are known to be equal
		next = pair{a.x + 1, a.y + 1}
	}
	x, y := d.trim(xs.from(next.x), ys.from(next.y))
	d.inPlace(fd, x, y)
	d.anchors = d.anchors[:bottom]
	if anchored := d.edits[inPlace:]; cost(anchored) < cost(d.edits[first:inPlace]) {
		d.edits = append(d.edits[:first], anchored...)
	} else {
		d.edits = d.edits[:inPlace]
	}
}

// trim leaves out the elements that two lists start or end with alike.
func (d *differ) trim(xs, ys sequence) (x, y sequence) {
	start, m, n := 0, len(xs.elements), len(ys.elements)
	for start < min(m, n) && d.same(xs.elements[start], ys.elements[start]) {
		start++
	}
	for start < min(m, n) && d.same(xs.elements[m-1], ys.elements[n-1]) {
		m, n = m-1, n-1
	}
	return xs.until(m).from(start), ys.until(n).from(start)
}

func (d *differ) inPlace(fd protoreflect.FieldDescriptor, xs, ys sequence) {
	pairs := min(len(xs.elements), len(ys.elements))
	for i := range pairs {
		if x, y := xs.elements[i], ys.elements[i]; !d.same(x, y) {
			d.element(fd, x, y)
		}
	}
	d.bytes(xs.from(pairs).all(), ys.from(pairs).all())
}

func (d *differ) element(fd protoreflect.FieldDescriptor, x, y span) {
	if fd == nil || d.depth == maxCompared {
		d.bytes(x, y)
		return
	}
	r, s := recordAt(x.of(d.before)), recordAt(y.of(d.after))
	if r.form != protowire.BytesType || s.form != protowire.BytesType {
		d.bytes(x, y)
		return
	}
	insideX, insideY := span{x.end - uint32(len(r.content)), x.end}, span{y.end - uint32(len(s.content)), y.end}
	d.bytes(span{x.start, insideX.start}, span{y.start, insideY.start})
	switch f := (field{encoding: encodingOfKind(fd.Kind())}); f.encoding {
	case wirepb.Encoding_ENCODING_BYTES:
		d.bytes(insideX, insideY)
	case wirepb.Encoding_ENCODING_RECORDS:
		d.depth++
		d.message(fd.Message(), insideX, insideY)
		d.depth--
	default:
		bottom := len(d.elements)
		xs := d.pushPacked(d.before, insideX, uint32(f.width()))
		d.list(nil, xs, d.pushPacked(d.after, insideY, uint32(f.width())))
		d.elements = d.elements[:bottom]
	}
}

// bytes adds an edit for what lies between the equal starts and the equal ends of two spans.
func (d *differ) bytes(x, y span) {
	for x.size() > 0 && y.size() > 0 && d.before[x.start] == d.after[y.start] {
		x.start, y.start = x.start+1, y.start+1
	}
	for x.size() > 0 && y.size() > 0 && d.before[x.end-1] == d.after[y.end-1] {
		x.end, y.end = x.end-1, y.end-1
	}
	if x.size()+y.size() > 0 {
		d.edits = append(d.edits, edit{x, y})
	}
}
