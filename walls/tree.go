package walls

const (
	leafSize = 4
	// maxUneven is the depth from which a tree halves its items, however they lie.
	maxUneven = 48
	// margin covers rounding, so that no result depends on how a tree is built.
	margin = 1.0 / 1024
)

type bounds struct{ low, high Vec }

func (b bounds) with(c bounds) bounds {
	return bounds{Vec{min(b.low.X, c.low.X), min(b.low.Y, c.low.Y)}, Vec{max(b.high.X, c.high.X), max(b.high.Y, c.high.Y)}}
}

func (e edge) bounds(radius float64) bounds {
	b, r := bounds{e.a, e.a}.with(bounds{e.b, e.b}), Vec{radius, radius}
	return bounds{b.low.Sub(r), b.high.Add(r)}
}

// probe is the area that a search covers: a circle on a straight path. A search may shorten it.
type probe struct {
	from, direction Vec
	length, radius  float64
}

func (p *probe) touches(b *bounds) bool {
	r := p.radius + margin
	enter, leave := clip(0, p.length, b.low.X-r-p.from.X, b.high.X+r-p.from.X, p.direction.X)
	enter, leave = clip(enter, leave, b.low.Y-r-p.from.Y, b.high.Y+r-p.from.Y, p.direction.Y)
	return enter <= leave
}

// clip narrows a stretch of a path to where one coordinate, which starts at zero, is from low to high.
func clip(enter, leave, low, high, rate float64) (float64, float64) {
	switch {
	case rate > 0:
		return max(enter, low/rate), min(leave, high/rate)
	case rate < 0:
		return max(enter, high/rate), min(leave, low/rate)
	case low <= 0 && high >= 0:
		return enter, leave
	}
	return 1, 0
}

// tree is a hierarchy of bounds. Unlike a grid, it suits long walls and small ones in one map.
type tree struct {
	bounds
	items        []item // of a leaf
	lower, upper *tree
	axis         Vec // from lower to upper
}

type item struct {
	bounds
	index int
}

// newTree reorders the items, of which there is at least one, and keeps them.
func newTree(items []item, depth int) *tree {
	t := &tree{bounds: items[0].bounds}
	first := t.centre()
	centres := bounds{first, first}
	for _, it := range items {
		t.bounds, centres = t.with(it.bounds), centres.with(bounds{it.centre(), it.centre()})
	}
	if len(items) <= leafSize {
		t.items = items
		return t
	}
	t.axis = Vec{1, 0}
	if size := centres.high.Sub(centres.low); size.Y > size.X {
		t.axis = Vec{0, 1}
	}
	middle, split := centres.centre().Dot(t.axis), 0
	for i := range items {
		if items[i].centre().Dot(t.axis) < middle {
			items[i], items[split] = items[split], items[i]
			split++
		}
	}
	if split == 0 || split == len(items) || depth >= maxUneven {
		split = len(items) / 2
	}
	t.lower, t.upper = newTree(items[:split], depth+1), newTree(items[split:], depth+1)
	return t
}

func (b bounds) centre() Vec { return b.low.Add(b.high).Scale(0.5) }

// search visits the items that the probe touches, the nearer ones mostly first.
func (t *tree) search(p *probe, visit func(index int)) {
	if t == nil || !p.touches(&t.bounds) {
		return
	}
	for i := range t.items {
		if p.touches(&t.items[i].bounds) {
			visit(t.items[i].index)
		}
	}
	near, far := t.lower, t.upper
	if p.direction.Dot(t.axis) < 0 {
		near, far = far, near
	}
	near.search(p, visit)
	far.search(p, visit)
}
