package journal

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// golden was written by format version 1, and holds goldenBlocks. Never write it again.
const golden = "testdata/v1.tactus"

func goldenBlocks() []Block {
	return []Block{
		{Checkpoint, 0, []byte("the first checkpoint")},
		{Events, 30, bytes.Repeat([]byte("move "), 200)},
		{Events, 30, nil},
		{Events, 60, []byte{0xff, 0, 0, 0}},
		{Checkpoint, 1 << 40, []byte("the second checkpoint")},
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v; want an error with %q", err, text)
	}
}

// noise returns a block that does not compress.
func noise(kind Kind, tick uint64, size int) Block {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(tick), byte(kind)}).Read(data)
	return Block{kind, tick, data}
}

type recording struct {
	blocks []Block
	cut    bool
}

func readRecording(path string) (recording, error) {
	r, err := Open(path)
	if err != nil {
		return recording{}, err
	}
	defer r.Close()
	found := recording{cut: r.Cut()}
	for i := range r.Len() {
		block, err := r.Read(i)
		if err != nil {
			return recording{}, err
		}
		found.blocks = append(found.blocks, block)
	}
	return found, nil
}

func sameBlock(a, b Block) bool {
	return a.Kind == b.Kind && a.Tick == b.Tick && bytes.Equal(a.Data, b.Data)
}

func (r recording) equal(other recording) bool {
	return r.cut == other.cut && slices.EqualFunc(r.blocks, other.blocks, sameBlock)
}

func whole(blocks ...Block) recording    { return recording{blocks, false} }
func cutShort(blocks ...Block) recording { return recording{blocks, true} }

func goldenBytes(t testing.TB) []byte {
	t.Helper()
	content, err := os.ReadFile(golden)
	check(t, err)
	return content
}

func readBytes(t *testing.T, dir string, content []byte) (recording, error) {
	t.Helper()
	path := filepath.Join(dir, "sample"+Extension)
	check(t, os.WriteFile(path, content, 0o600))
	defer os.Remove(path)
	return readRecording(path)
}
