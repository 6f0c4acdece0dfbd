package replica

import (
	"cmp"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// pair is the positions of an element in the old version of a list and in the new.
type pair struct{ x, y int }

// anchorer finds where two versions of a list line up, as a patience diff does: at the
// longest chain, in the order of both, of the elements that each has exactly once.
type anchorer struct {
	anchors []pair // a stack, of those of the lists being compared

	hashed []hashedElement
	unique []link
	tails  []int // by length less one: the link that ends the chain with the lowest end
}

type hashedElement struct {
	hash     uint64
	position int // in the two versions, end to end
}

type link struct {
	pair
	previous int // in the longest chain that ends with it, or -1
}

// pushAnchors returns the chain, or nothing if none of its elements has moved.
func (a *anchorer) pushAnchors(before, after []byte, xs, ys []span) []pair {
	a.findUnique(before, after, xs, ys)
	a.tails = a.tails[:0]
	for i := range a.unique {
		l := &a.unique[i]
		length, _ := slices.BinarySearchFunc(a.tails, l.y, func(tail, y int) int { return cmp.Compare(a.unique[tail].y, y) })
		if length > 0 {
			l.previous = a.tails[length-1]
		}
		a.tails = extend(a.tails, max(len(a.tails), length+1))
		a.tails[length] = i
	}
	if len(a.tails) == 0 {
		return nil
	}
	bottom := len(a.anchors)
	for i := a.tails[len(a.tails)-1]; i >= 0; i = a.unique[i].previous {
		a.anchors = append(a.anchors, a.unique[i].pair)
	}
	chain := a.anchors[bottom:]
	if !slices.ContainsFunc(chain, func(p pair) bool { return p.x != p.y }) {
		a.anchors = a.anchors[:bottom]
		return nil
	}
	slices.Reverse(chain)
	return chain
}

// findUnique lists the elements that each version has exactly once, in their old order.
func (a *anchorer) findUnique(before, after []byte, xs, ys []span) {
	a.hashed, a.unique = a.hashed[:0], a.unique[:0]
	for i, x := range xs {
		a.hashed = append(a.hashed, hashedElement{xxhash.Sum64(x.of(before)), i})
	}
	for i, y := range ys {
		a.hashed = append(a.hashed, hashedElement{xxhash.Sum64(y.of(after)), len(xs) + i})
	}
	slices.SortFunc(a.hashed, func(p, q hashedElement) int { return cmp.Compare(p.hash, q.hash) })
	for rest := a.hashed; len(rest) > 1; {
		alike := 1
		for alike < len(rest) && rest[alike].hash == rest[0].hash {
			alike++
		}
		x, y := min(rest[0].position, rest[1].position), max(rest[0].position, rest[1].position)-len(xs)
		if alike == 2 && x < len(xs) && y >= 0 {
			a.unique = append(a.unique, link{pair{x, y}, -1})
		}
		rest = rest[alike:]
	}
	slices.SortFunc(a.unique, func(p, q link) int { return cmp.Compare(p.x, q.x) })
}
