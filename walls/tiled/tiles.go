package tiled

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/tactus-go/tactus/walls"
)

// maxCells bounds the tiles of all layers that hold walls.
const maxCells = 1 << 24

func (l *loader) addTiles(y *layer, offset walls.Vec, r role) error {
	chunks := y.Chunks
	if chunks == nil {
		chunks = []chunk{{Width: y.Width, Height: y.Height, Data: y.Data}}
	}
	for _, c := range chunks {
		if c.Width < 0 || c.Height < 0 || max(c.Width, c.Height) > maxCells || c.Height > 0 && c.Width > (maxCells-l.cells)/c.Height {
			return fmt.Errorf("it is %d by %d tiles, and the layers with walls may have %d in all", c.Width, c.Height, maxCells)
		}
		l.cells += c.count()
		gids, err := c.gids(y.Compression)
		if err != nil {
			return err
		}
		if len(gids) != c.count() {
			return fmt.Errorf("its data does not hold %d by %d tiles", c.Width, c.Height)
		}
		if err := l.addChunk(c, gids, offset, r); err != nil {
			return err
		}
	}
	return nil
}

func (c chunk) count() int { return int(c.Width * c.Height) } //nolint:unconvert // every product here is converted: see walls.Vec

// gids decodes the chunk. It unpacks little more than the chunk should hold.
func (c chunk) gids(compression string) (gids []uint32, err error) {
	if c.Data == nil {
		return nil, nil
	}
	if c.Data[0] != '"' {
		if decode(c.Data, &gids) != nil {
			return nil, errors.New("its data is not a list of tile ids")
		}
		return gids, nil
	}
	var text string
	if err := decode(c.Data, &text); err != nil {
		return nil, err
	}
	packed, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, fmt.Errorf("its data is damaged: %w", err)
	}
	var r io.Reader = bytes.NewReader(packed)
	switch compression {
	case "":
	case "zlib":
		r, err = zlib.NewReader(r)
	case "gzip":
		r, err = gzip.NewReader(r)
	default:
		return nil, fmt.Errorf("its compression is %q: set the map's Tile Layer Format to CSV, zlib or gzip", compression)
	}
	var raw []byte
	if err == nil {
		raw, err = io.ReadAll(io.LimitReader(r, int64(c.count()+1)<<2))
	}
	if err != nil {
		return nil, fmt.Errorf("its data is damaged: %w", err)
	}
	for ; len(raw) >= 4; raw = raw[4:] {
		gids = append(gids, binary.LittleEndian.Uint32(raw))
	}
	return gids, nil
}

// addChunk adds the tiles' shapes. Tiles that fill their cells are joined into boxes: along each
// row, and then with a box of the same columns in the row above.
func (l *loader) addChunk(c chunk, gids []uint32, offset walls.Vec, r role) error {
	type columns struct{ start, end int }
	type box struct{ shape, lastRow int }
	boxes := map[columns]box{}
	corner := func(column, row int) walls.Vec { return l.doc.corner(c.X+column, c.Y+row).Add(offset) }
	join := func(run columns, row int) error {
		left, right := corner(run.start, row+1), corner(run.end, row+1)
		if b, ok := boxes[run]; ok && b.lastRow == row-1 {
			boxes[run] = box{b.shape, row}
			copy(l.shapes[b.shape].Points[2:], []walls.Vec{right, left})
			return nil
		}
		boxes[run] = box{len(l.shapes), row}
		return l.add(walls.Polygon(corner(run.start, row), corner(run.end, row), right, left))
	}
	for row := 0; len(gids) > 0; row, gids = row+1, gids[c.Width:] {
		start := 0
		for column := range c.Width + 1 {
			var fills bool
			var err error
			if column < c.Width && gids[column]&idBits != 0 {
				fills, err = l.addCell(gids[column], corner(column, row+1), r)
			}
			if err == nil && !fills && start < column {
				err = join(columns{start, column}, row)
			}
			if err != nil {
				return fmt.Errorf("column %d, row %d: %w", c.X+column, c.Y+row, err)
			}
			if !fills {
				start = column + 1
			}
		}
	}
	return nil
}

// addCell adds a tile's shapes, unless it reports that the tile is a wall that just fills its cell.
func (l *loader) addCell(gid uint32, bottomLeft walls.Vec, r role) (fills bool, err error) {
	set, t, err := l.tile(l.doc.Tilesets, l.name, gid)
	if err != nil {
		return false, err
	}
	size, cell := set.sizeOf(t), l.doc.corner(1, 1)
	if r == solid && len(t.ObjectGroup.Objects) == 0 && size == cell && set.TileOffset == (walls.Vec{}) && (gid&flipDiagonal == 0 || cell.X == cell.Y) {
		return true, nil
	}
	box := size
	if set.TileRenderSize == "grid" {
		box = cell
	}
	return false, l.addTile(set, t, set.fit(size, box, gid).moved(bottomLeft.Sub(walls.Vec{Y: box.Y})), r)
}
