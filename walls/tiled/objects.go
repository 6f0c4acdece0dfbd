package tiled

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tactus-go/tactus/walls"
)

func (l *loader) addObjects(y *layer, offset walls.Vec, r role) error {
	for _, text := range y.Objects {
		var o object
		err := decode(text, &o)
		if err == nil {
			err = l.addObject(o, text, y.Name, offset, r)
		}
		if err != nil {
			return fmt.Errorf("object %d: %w", o.ID, err)
		}
	}
	return nil
}

func (l *loader) addObject(o object, text json.RawMessage, layer string, offset walls.Vec, r role) error {
	skip := func(why string) { l.skip(fmt.Sprintf("layer %q: object %d", layer, o.ID), why) }
	tilesets, file := l.doc.Tilesets, l.name
	if o.Template != "" {
		name := beside(l.name, o.Template)
		t := l.template(name)
		if t.err != nil && r == scenery {
			skip(fmt.Sprintf("its template %s cannot be read", name))
			return nil
		} else if t.err != nil {
			return fmt.Errorf("template %s: %w", name, t.err)
		}
		if o.GID == 0 {
			tilesets, file = []tileset{t.Tileset}, name
		}
		o = t.instance(o, text)
	}
	place := o.placement().moved(offset)
	middle := walls.Vec{X: o.Width, Y: o.Height}.Scale(0.5)
	switch {
	case o.GID != 0:
		set, t, err := l.tile(tilesets, file, o.GID)
		if err != nil && r != scenery {
			return err
		} else if err != nil {
			set, t = &tileset{}, &tile{}
			skip("its tileset cannot be read, so it is taken to be aligned at the bottom left")
		}
		size := set.sizeOf(t)
		box := walls.Vec{X: cmp.Or(o.Width, size.X), Y: cmp.Or(o.Height, size.Y)}
		corner := set.corner(box)
		middle = corner.Add(box.Scale(0.5))
		if r != scenery {
			if err := l.addTile(set, t, place.of(set.fit(size, box, o.GID&^flipDiagonal).moved(corner)), r); err != nil {
				return err
			}
		}
	case r != solid:
	case o.unusable() != "":
		skip(o.unusable())
	default:
		if err := l.add(o.shape(place)); err != nil {
			return err
		}
	}
	properties := map[string]any{}
	for _, p := range o.Properties {
		properties[p.Name] = p.Value
	}
	l.level.Objects = append(l.level.Objects, Object{o.Name, cmp.Or(o.Class, o.Type), layer, place.point(middle), properties})
	return l.spend(len(o.Properties))
}

func (l *loader) template(name string) *template {
	if l.templates[name] == nil {
		t := &template{}
		t.err = l.read(name, t)
		l.templates[name] = t
	}
	return l.templates[name]
}

// instance returns the template's object, with what an instance of it overrides.
func (t *template) instance(own object, text json.RawMessage) object {
	o := t.Object
	o.Polygon, o.Polyline, o.Properties = nil, nil, nil // decoding would write into the template's
	_ = json.Unmarshal(text, &o)                        // it has been decoded once
	if own.Polygon == nil && own.Polyline == nil {
		o.Polygon, o.Polyline = t.Object.Polygon, t.Object.Polyline
	}
	o.Properties = slices.Concat(t.Object.Properties, own.Properties)
	return o
}

// placement turns the object about its origin, and puts that in its place.
func (o *object) placement() transform {
	x := walls.Direction(o.Rotation)
	return transform{x, walls.Vec{X: 0 - x.Y, Y: x.X}, walls.Vec{X: o.X, Y: o.Y}}
}

// unusable says why the object makes no wall, or returns "".
func (o *object) unusable() string {
	switch {
	case o.Text != nil:
		return "text is no wall"
	case o.Point:
		return "a point is no wall"
	case o.Polygon != nil || o.Polyline != nil:
		if len(o.Polygon) < 2 && len(o.Polyline) < 2 {
			return "it has fewer than 2 points"
		}
	case o.Width == 0 && o.Height == 0:
		return "it has no size"
	}
	return ""
}

func (o *object) shape(place transform) walls.Shape {
	middle := walls.Vec{X: o.Width, Y: o.Height}.Scale(0.5)
	switch {
	case len(o.Polygon) > 1:
		return place.shape(walls.Shape{Points: o.Polygon, Solid: len(o.Polygon) > 2})
	case len(o.Polyline) > 1:
		return place.shape(walls.Line(o.Polyline...))
	case o.Ellipse:
		return place.rounded(middle, middle, middle)
	case o.Capsule:
		r := min(middle.X, middle.Y)
		radii := walls.Vec{X: r, Y: r}
		return place.rounded(radii, walls.Vec{X: o.Width - r, Y: o.Height - r}, radii)
	}
	return place.shape(walls.Box(0, 0, o.Width, o.Height))
}
