package tiled_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tactus-go/tactus/walls"
	"github.com/tactus-go/tactus/walls/tiled"
)

var update = flag.Bool("update", false, "rewrite the levels that every language must load")

var layers = tiled.Config{Solid: []string{"walls"}, Shaped: []string{"floor"}}

func load(t *testing.T, name string, config tiled.Config) *tiled.Level {
	t.Helper()
	level, err := tiled.Load(os.DirFS("testdata"), name, config)
	if err != nil {
		t.Fatal(err)
	}
	return level
}

func file(t testing.TB, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func parse(text []byte) (*tiled.Level, error) {
	return tiled.Load(fstest.MapFS{"map.tmj": {Data: text}}, "map.tmj", tiled.Config{})
}

// The tiles' pictures are their collision shapes, so Tiled's own drawing of the map shows where the walls are.
func TestWallsAreWhereTiledDrawsThem(t *testing.T) {
	picture, err := png.Decode(bytes.NewReader(file(t, "every.png")))
	if err != nil {
		t.Fatal(err)
	}
	m := load(t, "csv.tmj", layers).Walls
	pin := walls.Vec{X: 524.5, Y: 220} // Tiled draws a marker for the point there
	for y := 0; y < 480; y += 2 {
		for x := 0; x < 640; x += 2 {
			at := walls.Vec{X: float64(x) + 0.5, Y: float64(y) + 0.5}
			r, _, _, alpha := picture.At(x, y).RGBA()
			room := 1.5
			if r != 0x3030 {
				room = 6 // an object's outline has a shadow, and a dot at its first point
			}
			if alpha > 0 && m.Fits(at, room) && at.Sub(pin).Len() > 25 {
				t.Fatalf("no wall is near %v", at)
			}
			deep := alpha == 0
			for angle := 0.0; deep && angle < 360; angle += 45 {
				deep = !m.Fits(at.Add(walls.Direction(angle).Scale(1.5)), 0)
			}
			if deep {
				t.Fatalf("a wall covers %v", at)
			}
		}
	}
}

func TestEveryFormOfAMapGivesOneLevel(t *testing.T) {
	for golden, names := range map[string][]string{
		"every.level.json":    {"csv.tmj", "base64.tmj", "zlib.tmj", "gzip.tmj", "json-parts.tmj", "xml-parts.tmj"},
		"infinite.level.json": {"infinite.tmj"},
		"newer.level.json":    {"newer.tmj"},
	} {
		for _, name := range names {
			config := layers
			if name == "newer.tmj" {
				config = tiled.Config{}
			}
			level := load(t, name, config)
			got, _ := json.Marshal(map[string]any{"shapes": level.Walls.Shapes(), "size": level.Size, "objects": level.Objects, "skipped": level.Skipped})
			for _, key := range strings.Fields("X Y Points Solid Radius Name Class Layer At Properties") {
				got = bytes.ReplaceAll(got, []byte(`"`+key+`":`), []byte(`"`+strings.ToLower(key)+`":`))
			}
			got = bytes.ReplaceAll(got, []byte(`{"points"`), []byte("\n"+`{"points"`))
			if *update && name == names[0] {
				if err := os.WriteFile(filepath.Join("testdata", golden), got, 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if !bytes.Equal(got, bytes.ReplaceAll(file(t, golden), []byte("\r"), nil)) {
				t.Errorf("%s differs from %s:\n%s", name, golden, got)
			}
		}
	}
}

func TestAnInfiniteMapHasTheWallsOfAFiniteOne(t *testing.T) {
	finite, infinite := load(t, "csv.tmj", layers).Walls.Shapes(), load(t, "infinite.tmj", layers).Walls.Shapes()
	for _, s := range finite {
		if !slices.ContainsFunc(infinite, func(other walls.Shape) bool { return reflect.DeepEqual(s, other) }) || len(finite) != len(infinite) {
			t.Errorf("%v is missing, among %d shapes for %d", s, len(infinite), len(finite))
		}
	}
}

func TestObjectsAreListedAndWholeTilesJoined(t *testing.T) {
	level := load(t, "json-parts.tmj", layers)
	spawn := tiled.Object{Name: "red", Class: "spawn", Layer: "Spawns", At: walls.Vec{X: 100, Y: 420}, Properties: map[string]any{"team": "Équipe 1"}}
	if got := level.Objects[len(level.Objects)-1]; !reflect.DeepEqual(got, spawn) {
		t.Errorf("the spawn point is %+v", got)
	}
	if crate := level.Objects[9]; crate.Class != "prop" || !maps.Equal(crate.Properties, map[string]any{"weight": 9.0, "wood": true}) {
		t.Errorf("a template's instance is %+v", crate)
	}
	if got := level.Walls.Shapes()[2]; !reflect.DeepEqual(got, walls.Box(10, 5, 96, 96)) {
		t.Errorf("nine tiles are %v", got)
	}
}

func TestNewerFeaturesAreUsedOrNamed(t *testing.T) {
	level := load(t, "newer.tmj", tiled.Config{})
	want := []walls.Shape{walls.Box(-240, -508, 16, 8), {Points: []walls.Vec{{X: 5, Y: 5}, {X: 45, Y: 5}}, Radius: 5}}
	if got := level.Walls.Shapes(); !reflect.DeepEqual(got, want) {
		t.Errorf("the shapes are %v", got)
	}
	if len(level.Skipped) != 6 || level.Skipped[1] != `layer "Things": object 2: text is no wall` {
		t.Errorf("it skipped %q", level.Skipped)
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	check := func(err error, says string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("the error is %v, and should say %q", err, says)
		}
	}
	var cases []struct {
		Says       string
		Text       *string
		Map, Layer map[string]any
	}
	if err := json.Unmarshal(file(t, "refused.json"), &cases); err != nil {
		t.Fatal(err)
	}
	small := func(changes, layerChanges map[string]any) []byte {
		layer := map[string]any{"type": "tilelayer", "name": "walls", "width": 2, "height": 1, "data": []int{0, 1}}
		whole := map[string]any{"orientation": "orthogonal", "tilewidth": 8, "tileheight": 8, "layers": []any{layer}, "tilesets": []any{map[string]int{"firstgid": 1, "tilewidth": 8, "tileheight": 8}}}
		maps.Copy(layer, layerChanges)
		maps.Copy(whole, changes)
		text, _ := json.Marshal(whole)
		return text
	}
	for _, c := range cases {
		text := small(c.Map, c.Layer)
		if c.Text != nil {
			text = []byte(*c.Text)
		}
		_, err := parse(text)
		check(err, c.Says)
	}
	_, err := parse(file(t, "zstd.tmj"))
	check(err, `compression is "zstd": set`)
	_, err = parse(make([]byte, 17<<20))
	check(err, "more than 16 MiB")
	_, err = parse(small(map[string]any{"layers": json.RawMessage(strings.Repeat(`[{"type":"group","layers":`, 70) + "[]" + strings.Repeat("}]", 70))}, nil))
	check(err, "nested more than 64 deep")
	if _, err := parse(append([]byte("\uFEFF"), small(nil, nil)...)); err != nil {
		t.Error("with a byte order mark:", err)
	}
}

func FuzzLoad(f *testing.F) {
	for _, name := range []string{"csv.tmj", "base64.tmj", "gzip.tmj", "infinite.tmj", "json-parts.tmj", "newer.tmj"} {
		f.Add(file(f, name), file(f, "parts/tiles.tsj"))
	}
	f.Add(file(f, "json-parts.tmj"), file(f, "source/tiles.tsx"))
	files := fstest.MapFS{}
	for _, name := range []string{"parts/crate.tj", "parts/ramp.tj"} {
		files[name] = &fstest.MapFile{Data: file(f, name)}
	}
	f.Fuzz(func(t *testing.T, text, tileset []byte) {
		files["map.tmj"], files["parts/tiles.tsj"] = &fstest.MapFile{Data: text}, &fstest.MapFile{Data: tileset}
		if level, err := tiled.Load(files, "map.tmj", tiled.Config{}); err == nil {
			if end := level.Walls.Slide(walls.Vec{}, walls.Vec{X: 500, Y: 300}, 5); !(end.Len() < 1e10) {
				t.Errorf("a body ends at %v", end)
			}
		}
	})
}
