package tiled

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/tactus-go/tactus/walls"
)

// The high bits of a global tile id. The fourth matters only on hexagonal maps.
const (
	flipHorizontal = 1 << 31
	flipVertical   = 1 << 30
	flipDiagonal   = 1 << 29
	idBits         = 1<<28 - 1
)

func byFirstGID(a, b tileset) int { return cmp.Compare(a.FirstGID, b.FirstGID) }

// plainTile stands for each tile of which its tileset says nothing.
var plainTile = &tile{sifted: true}

// tile finds a global id among the sorted tilesets that a file names.
func (l *loader) tile(tilesets []tileset, file string, gid uint32) (*tileset, *tile, error) {
	id := gid & idBits
	i := sort.Search(len(tilesets), func(i int) bool { return tilesets[i].FirstGID > id }) - 1
	if i < 0 {
		return nil, nil, fmt.Errorf("tile %d is in no tileset", id)
	}
	set := l.open(&tilesets[i], file)
	if set.err != nil {
		return nil, nil, set.err
	}
	t := cmp.Or(set.byID[id-tilesets[i].FirstGID], plainTile)
	if !t.sifted {
		t.sifted = true
		t.ObjectGroup.Objects = slices.DeleteFunc(t.ObjectGroup.Objects, func(o object) bool {
			if o.unusable() != "" {
				l.skip(fmt.Sprintf("tileset %q: tile %d: object %d", set.Name, t.ID, o.ID), o.unusable())
			}
			return o.unusable() != ""
		})
	}
	return set, t, nil
}

// open returns the tileset that an entry is, or refers to. Each is read and indexed once.
func (l *loader) open(entry *tileset, file string) *tileset {
	if entry.opened != nil {
		return entry.opened
	}
	set := entry
	if entry.Source != "" {
		name := beside(file, entry.Source)
		if l.tilesets[name] == nil {
			l.tilesets[name] = &tileset{}
			if err := l.read(name, l.tilesets[name]); err != nil {
				l.tilesets[name].err = fmt.Errorf("tileset %s: %w", name, err)
			}
		}
		set = l.tilesets[name]
	}
	if set.byID == nil {
		set.byID = map[uint32]*tile{}
		for i := range set.Tiles {
			set.byID[set.Tiles[i].ID] = &set.Tiles[i]
		}
	}
	if set.err == nil && (set.TileWidth <= 0 || set.TileHeight <= 0) {
		set.err = fmt.Errorf("tileset %q: its tilewidth and tileheight must be above 0", set.Name)
	}
	entry.opened = set
	return set
}

func (s *tileset) sizeOf(t *tile) walls.Vec {
	return walls.Vec{X: cmp.Or(t.Width, t.ImageWidth, s.TileWidth), Y: cmp.Or(t.Height, t.ImageHeight, s.TileHeight)}
}

// corner returns the top left of a tile object's box, from the object's origin.
func (s *tileset) corner(box walls.Vec) walls.Vec {
	alignment := s.ObjectAlignment
	if alignment == "" || alignment == "unspecified" {
		alignment = "bottomleft"
	}
	share := func(none, whole string) float64 {
		if strings.Contains(alignment, none) {
			return 0
		} else if strings.Contains(alignment, whole) {
			return 1
		}
		return 0.5
	}
	return walls.Vec{X: 0 - float64(box.X*share("left", "right")), Y: 0 - float64(box.Y*share("top", "bottom"))}
}

// fit draws a tile of a size in a box whose top left is the origin, as Tiled does. A diagonal flip
// comes before the others, and leaves the bottom left where it was.
func (s *tileset) fit(size, box walls.Vec, gid uint32) transform {
	sx, sy := box.X/size.X, box.Y/size.Y
	if s.FillMode == "preserve-aspect-fit" {
		sx, sy = min(sx, sy), min(sx, sy)
	}
	t := transform{x: walls.Vec{X: sx}, y: walls.Vec{Y: sy}}
	middle := box.Scale(0.5).Add(t.vector(s.TileOffset))
	if gid&flipDiagonal != 0 {
		t.x, t.y = walls.Vec{Y: sx}, walls.Vec{X: sy}
		shift := float64((box.Y - box.X) / 2)
		middle = middle.Add(walls.Vec{X: shift, Y: shift})
	}
	if gid&flipHorizontal != 0 {
		t.x.X, t.y.X = 0-t.x.X, 0-t.y.X
	}
	if gid&flipVertical != 0 {
		t.x.Y, t.y.Y = 0-t.x.Y, 0-t.y.Y
	}
	return t.moved(middle.Sub(t.vector(size.Scale(0.5))))
}

func (l *loader) addTile(set *tileset, t *tile, place transform, r role) error {
	if size := set.sizeOf(t); len(t.ObjectGroup.Objects) == 0 && r == solid {
		return l.add(place.shape(walls.Box(0, 0, size.X, size.Y)))
	}
	for _, o := range t.ObjectGroup.Objects {
		if err := l.add(o.shape(place.of(o.placement()))); err != nil {
			return err
		}
	}
	return nil
}
