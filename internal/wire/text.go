package wire

import (
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const replacement = "\uFFFD"

// Text makes any string fit for a protobuf field.
func Text(s string) string { return strings.ToValidUTF8(s, replacement) }

// Labels returns a copy of labels, with their names and values made [Text].
func Labels(labels map[string]string) map[string]string {
	if labels == nil {
		return nil
	}
	text := make(map[string]string, len(labels))
	for name, value := range labels {
		text[Text(name)] = Text(value)
	}
	return text
}

// Marshal appends the deterministic encoding of a game's message, with U+FFFD in
// place of the invalid UTF-8 that protobuf refuses. The message stays as it is.
func Marshal(b []byte, m proto.Message) ([]byte, error) {
	options := proto.MarshalOptions{Deterministic: true}
	encoded, err := options.MarshalAppend(b, m)
	if err != nil {
		return options.MarshalAppend(b, WithValidText(m))
	}
	return encoded, nil
}

// WithValidText returns a copy of a message with U+FFFD in place of invalid UTF-8.
func WithValidText(m proto.Message) proto.Message {
	m = proto.Clone(m)
	mendText(m.ProtoReflect())
	return m
}

func mendText(m protoreflect.Message) {
	for fd, value := range m.Range {
		switch {
		case fd.IsList():
			for i, list := 0, value.List(); i < list.Len(); i++ {
				list.Set(i, mended(list.Get(i)))
			}
		case fd.IsMap():
			mendMap(value.Map())
		default:
			m.Set(fd, mended(value))
		}
	}
}

// mendMap loses no entry: a mended key that is taken grows until it is free, in an order that a replay repeats.
func mendMap(entries protoreflect.Map) {
	var broken []string
	for key, entry := range entries.Range {
		entries.Set(key, mended(entry))
		if text, ok := key.Interface().(string); ok && !utf8.ValidString(text) {
			broken = append(broken, text)
		}
	}
	slices.Sort(broken)
	for _, text := range broken {
		free := Text(text)
		for entries.Has(keyOf(free)) {
			free += replacement
		}
		entries.Set(keyOf(free), entries.Get(keyOf(text)))
		entries.Clear(keyOf(text))
	}
}

func keyOf(text string) protoreflect.MapKey { return protoreflect.ValueOfString(text).MapKey() }

func mended(value protoreflect.Value) protoreflect.Value {
	switch v := value.Interface().(type) {
	case string:
		return protoreflect.ValueOfString(Text(v))
	case protoreflect.Message:
		mendText(v)
	}
	return value
}
