package vectors

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// octets are written in hex, with spaces anywhere.
type octets []byte

func (o octets) String() string { return fmt.Sprintf("% x", []byte(o)) }

func (o octets) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

func (o *octets) UnmarshalText(text []byte) (err error) {
	*o, err = hex.DecodeString(strings.ReplaceAll(string(text), " ", ""))
	return err
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func load[T any](t *testing.T, name string) (data T) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(readFile(t, "testdata/"+name)))
	decoder.DisallowUnknownFields()
	check(t, decoder.Decode(&data))
	return data
}

func toJSON(t *testing.T, m proto.Message) json.RawMessage {
	t.Helper()
	data, err := protojson.Marshal(m)
	check(t, err)
	return data
}

func fromJSON[T proto.Message](t *testing.T, data json.RawMessage, m T) T {
	t.Helper()
	check(t, protojson.Unmarshal(data, m))
	return m
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("the error is %v, want one with %q", err, want)
	}
}

func TestEveryExampleInTheDocumentIsAVector(t *testing.T) {
	vectors := readFile(t, "testdata/messages.json") + readFile(t, "testdata/encoded.json") + readFile(t, "testdata/lane.json")
	examples := regexp.MustCompile("(?s)```hex\n(.*?)```").FindAllStringSubmatch(readFile(t, "../../docs/protocol.md"), -1)
	if len(examples) == 0 {
		t.Fatal("the document has no examples")
	}
	for _, example := range examples {
		var bytes []string
		for line := range strings.Lines(example[1]) {
			beforeComment, _, _ := strings.Cut(line, "  ")
			bytes = append(bytes, strings.Fields(beforeComment)...)
		}
		if quoted := `"` + strings.Join(bytes, " ") + `"`; !strings.Contains(vectors, quoted) {
			t.Errorf("no vector has the bytes %s", quoted)
		}
	}
}
