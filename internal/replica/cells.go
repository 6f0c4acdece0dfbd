package replica

import "math"

// cells is the grid that queries use. Unlike the one for views, it follows single moves, has
// three dimensions, and holds boxes. Each is filed under its low corner, at the first level
// whose cells are as wide as it is, so one that spans a teleport does not slow the search for others.
type cells struct {
	width  float64 // at the first level; each next is four times as wide
	levels []level
	all    box // at least as large as what is filed
}

type level struct {
	first  map[cellKey]*slot
	extent float64 // at least that of its widest box
}

type cellKey [3]int32

// filing is a slot's place in the cells.
type filing struct {
	box        box
	next, prev *slot
	filed      bool
	level      int
	key        cellKey
}

const maxLevel = 16

func (c *cells) widthAt(level int) float64 { return c.width * float64(uint64(1)<<(2*level)) }

func keyOf(p Point, width float64) (key cellKey) {
	const furthest = 1 << 30
	for i, v := range p {
		key[i] = int32(math.Floor(min(max(v/width, -furthest), furthest)))
	}
	return key
}

// file puts a slot where a box says, or with nowhere takes it out.
func (c *cells) file(s *slot, b box) {
	if s.box = b; b == nowhere {
		c.unlink(s)
		return
	}
	n, extent := 0, b.extent()
	for n < maxLevel && extent > c.widthAt(n) {
		n++
	}
	for len(c.levels) <= n {
		c.levels = append(c.levels, level{first: map[cellKey]*slot{}})
	}
	l, key := &c.levels[n], keyOf(b.low, c.widthAt(n))
	l.extent = max(l.extent, extent)
	c.all = c.all.with(b.low).with(b.high)
	if s.filed && s.level == n && s.key == key {
		return
	}
	c.unlink(s)
	s.filed, s.level, s.key, s.next = true, n, key, l.first[key]
	if s.next != nil {
		s.next.prev = s
	}
	l.first[key] = s
}

func (c *cells) unlink(s *slot) {
	switch {
	case !s.filed:
		return
	case s.prev != nil:
		s.prev.next = s.next
	case s.next != nil:
		c.levels[s.level].first[s.key] = s.next
	default:
		delete(c.levels[s.level].first, s.key)
	}
	if s.next != nil {
		s.next.prev = s.prev
	}
	s.filed, s.prev, s.next = false, nil, nil
}

// search visits every slot whose box may meet the region, in no order, and some more than once.
func (c *cells) search(r *Region, visit func(*slot)) {
	whole := r.bounds()
	if !whole.meets(&c.all) {
		return
	}
	for n := range c.levels {
		l, width := &c.levels[n], c.widthAt(n)
		start, end := r.stretchIn(c.all)
		pieces := max(math.Ceil((end-start)/max(2*width, 2*r.radius)), 1)
		budget := float64(len(l.first)) - pieces // beyond it, reading every cell is quicker
		for i := 0.0; i < pieces && budget >= 0; i++ {
			piece := whole
			if r.kind == ray {
				a, b := start+(end-start)*i/pieces, start+(end-start)*(i+1)/pieces
				piece = nowhere.with(r.from.step(r.direction, a)).with(r.from.step(r.direction, b)).widened(r.radius + end/(1<<40))
			}
			budget = l.search(piece, c.all, width, budget, visit)
		}
		if budget < 0 {
			for _, s := range l.first {
				s.visitAll(&whole, visit)
			}
		}
	}
}

// stretchIn returns the part of a ray that can be near a box, as distances along it.
func (r *Region) stretchIn(b box) (start, end float64) {
	end, b = r.length, b.widened(r.radius+r.length/(1<<40))
	for i, rate := range r.direction {
		if rate != 0 {
			enter, leave := (b.low[i]-r.from[i])/rate, (b.high[i]-r.from[i])/rate
			start, end = max(start, min(enter, leave)), min(end, max(enter, leave))
		}
	}
	return min(start, r.length), min(max(start, end), r.length)
}

// search takes the cells that it must read from a budget, and reads them unless that runs out.
func (l *level) search(b, all box, width, budget float64, visit func(*slot)) (left float64) {
	if !b.meets(&all) {
		return budget
	}
	var reach box
	for i := range b.low {
		reach.low[i], reach.high[i] = max(b.low[i]-l.extent*(1+1e-9), all.low[i]), min(b.high[i], all.high[i])
	}
	low, high, count := keyOf(reach.low, width), keyOf(reach.high, width), 1.0
	for i := range low {
		count *= float64(high[i]) - float64(low[i]) + 1
	}
	if count > budget {
		return -1
	}
	for x := low[0]; x <= high[0]; x++ {
		for y := low[1]; y <= high[1]; y++ {
			for z := low[2]; z <= high[2]; z++ {
				l.first[cellKey{x, y, z}].visitAll(&b, visit)
			}
		}
	}
	return budget - count
}

// visitAll visits those of a cell's slots, from its first, that meet a box.
func (s *slot) visitAll(b *box, visit func(*slot)) {
	for ; s != nil; s = s.next {
		if s.box.meets(b) {
			visit(s)
		}
	}
}
