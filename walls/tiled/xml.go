package tiled

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Tiled saves a tileset or a template as XML unless told otherwise, even for a map in JSON.

type element struct {
	XMLName  xml.Name
	Attrs    []xml.Attr `xml:",any,attr"`
	Text     string     `xml:",chardata"`
	Children []element  `xml:",any"`
}

var numeric = strings.Fields("id gid firstgid x y width height rotation tilewidth tileheight")

// asJSON returns what Tiled would have saved for a tileset or a template in JSON.
func asJSON(text []byte) ([]byte, error) {
	var root element
	if err := xml.Unmarshal(text, &root); err != nil {
		return nil, fmt.Errorf("its XML is damaged: %w", err)
	}
	if name := root.XMLName.Local; name != "tileset" && name != "template" {
		return nil, errors.New("it is XML: save the map as JSON")
	}
	return json.Marshal(root.fields())
}

func (e *element) attr(name string) string {
	if i := slices.IndexFunc(e.Attrs, func(a xml.Attr) bool { return a.Name.Local == name }); i >= 0 {
		return e.Attrs[i].Value
	}
	return ""
}

// number leaves text that is no number as it is, for the error to name its field.
func number(text string) any {
	if v, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(v) <= math.MaxFloat64 {
		return v
	}
	return text
}

func (e *element) fields() map[string]any {
	fields := map[string]any{}
	add := func(list string, value any) {
		values, _ := fields[list].([]any)
		fields[list] = append(values, value)
	}
	for _, a := range e.Attrs {
		if fields[a.Name.Local] = a.Value; slices.Contains(numeric, a.Name.Local) {
			fields[a.Name.Local] = number(a.Value)
		}
	}
	for _, child := range e.Children {
		switch name := child.XMLName.Local; name {
		case "tile":
			add("tiles", child.fields())
		case "object":
			object := child.fields()
			if e.XMLName.Local == "template" {
				fields[name] = object
			} else {
				add("objects", object)
			}
		case "tileset", "tileoffset", "objectgroup", "text":
			fields[name] = child.fields()
		case "point", "ellipse", "capsule":
			fields[name] = true
		case "image":
			image := child.fields()
			fields["imagewidth"], fields["imageheight"] = image["width"], image["height"]
		case "polygon", "polyline":
			fields[name] = []any{}
			for pair := range strings.FieldsSeq(child.attr("points")) {
				x, y, _ := strings.Cut(pair, ",")
				add(name, map[string]any{"x": number(x), "y": number(y)})
			}
		case "properties":
			for _, p := range child.Children {
				add(name, map[string]any{"name": p.attr("name"), "value": p.value()})
			}
		}
	}
	return fields
}

// value returns a custom property's.
func (e *element) value() any {
	switch value := e.attr("value"); e.attr("type") {
	case "int", "float", "object":
		return number(value)
	case "bool":
		return value == "true"
	case "class":
		members := map[string]any{}
		for _, list := range e.Children {
			for _, p := range list.Children {
				members[p.attr("name")] = p.value()
			}
		}
		return members
	default:
		return value + e.Text // several lines are kept as text
	}
}
