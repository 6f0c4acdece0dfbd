package tiled

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/tactus-go/tactus/walls"
)

// maxBytes bounds a map with its tilesets and templates.
const maxBytes = 16 << 20

// The types here follow https://doc.mapeditor.org/en/stable/reference/json-map-format/.

type document struct {
	Orientation           string
	Width, Height         int
	TileWidth, TileHeight float64
	Layers                []layer
	Tilesets              []tileset
}

func (d *document) corner(column, row int) walls.Vec {
	return walls.Vec{X: float64(float64(column) * d.TileWidth), Y: float64(float64(row) * d.TileHeight)}
}

type layer struct {
	Type, Name       string
	OffsetX, OffsetY float64
	Layers           []layer
	Objects          []json.RawMessage // each is read over its template
	Compression      string
	Chunks           []chunk
	chunk
}

type chunk struct {
	X, Y, Width, Height int
	Data                json.RawMessage
}

type object struct {
	ID                            int
	Name, Type, Class, Template   string // Tiled 1.9 alone says class for type
	X, Y, Width, Height, Rotation float64
	GID                           uint32
	Point, Ellipse, Capsule       bool
	Polygon, Polyline             []walls.Vec
	Text                          *struct{}
	Properties                    []property
}

type property struct {
	Name  string
	Value any
}

type template struct {
	Object  object
	Tileset tileset
	err     error
}

type tileset struct {
	FirstGID                                  uint32
	Source, Name                              string
	TileWidth, TileHeight                     float64
	TileOffset                                walls.Vec
	ObjectAlignment, TileRenderSize, FillMode string
	Tiles                                     []tile

	opened *tileset // itself, or what Source holds
	byID   map[uint32]*tile
	err    error
}

type tile struct {
	ID                                     uint32
	Width, Height, ImageWidth, ImageHeight float64
	ObjectGroup                            struct{ Objects []object }

	sifted bool // its objects are only those that have a shape
}

// beside resolves a path that one file gives for another.
func beside(file, relative string) string {
	return path.Join(path.Dir(file), strings.ReplaceAll(relative, `\`, "/"))
}

func (l *loader) read(name string, into any) error {
	file, err := l.files.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, int64(maxBytes-l.bytes+1)))
	if err != nil {
		return err
	}
	l.bytes += len(text)
	if l.bytes > maxBytes {
		return fmt.Errorf("the map's files take more than %d MiB", maxBytes>>20)
	}
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	if bytes.Count(text, []byte("{"))+bytes.Count(text, []byte("<")) > walls.MaxPoints {
		return fmt.Errorf("it has more than %d JSON objects or XML tags", walls.MaxPoints)
	}
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) {
		if text, err = asJSON(text); err != nil {
			return err
		}
	}
	return decode(text, into)
}

func decode(text []byte, into any) error {
	err := json.Unmarshal(text, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("it is not JSON in UTF-8: line %d: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := strings.ToLower(wrong.Field[strings.LastIndex(wrong.Field, ".")+1:])
		return fmt.Errorf("it is not as Tiled 1.2 or later saves it: %q has an unexpected %s", field, wrong.Value)
	}
	return err
}
