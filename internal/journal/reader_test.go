package journal

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"runtime"
	"slices"
	"testing"
)

// assemble makes a file of any frames, with correct header checksums.
func assemble(frames ...frame) []byte {
	content := preamble(formatVersion)
	for _, f := range frames {
		content = append(content, f.at(int64(len(content)))...)
	}
	return content
}

func rawFrame(kind Kind, size uint32, payload []byte) frame {
	h := header{kind: kind, size: size, stored: uint32(len(payload)), checksum: crc32.ChecksumIEEE(payload)}
	return frame{h, slices.Concat(make([]byte, headerSize), payload, []byte{terminator})}
}

func compressed(data []byte) []byte {
	f := new(encoder).encode(Block{Data: data})
	return f.bytes[headerSize:][:f.stored]
}

// goldenOffsets returns where each block of the golden file starts, and then its end marker.
func goldenOffsets(t *testing.T) []int {
	content := goldenBytes(t)
	found, err := scan(bytes.NewReader(content), int64(len(content)))
	check(t, err)
	var offsets []int
	for _, block := range found.blocks {
		offsets = append(offsets, int(block.offset))
	}
	return append(offsets, len(content)-len(endFrame().bytes))
}

func TestFormatVersion1ReadsInAnyOrder(t *testing.T) {
	r, err := Open(golden)
	check(t, err)
	defer r.Close()
	if r.Cut() || r.Len() != len(goldenBlocks()) {
		t.Fatalf("Cut is %v and Len %d", r.Cut(), r.Len())
	}
	for i, want := range slices.Backward(goldenBlocks()) {
		got, err := r.Read(i)
		check(t, err)
		if !sameBlock(got, want) || !sameBlock(r.Header(i), Block{Kind: want.Kind, Tick: want.Tick}) {
			t.Errorf("block %d is %v, with header %v; want %v", i, got, r.Header(i), want)
		}
	}
}

func TestFileCutAtAnyByteKeepsItsWholeBlocks(t *testing.T) {
	dir, content, ends := t.TempDir(), goldenBytes(t), goldenOffsets(t)[1:]
	for size := range len(content) {
		count, _ := slices.BinarySearch(ends, size+1)
		for _, zeros := range []int{0, 1, len(content) - size, 70_000} {
			got, err := readBytes(t, dir, append(content[:size:size], make([]byte, zeros)...))
			switch {
			case count == 0 && err == nil:
				t.Fatalf("%d bytes and %d zeros opened with no whole block", size, zeros)
			case count > 0 && (err != nil || !got.equal(cutShort(goldenBlocks()[:count]...))):
				t.Fatalf("%d bytes and %d zeros gave %v, %v; want %d blocks, cut", size, zeros, got, err, count)
			}
		}
	}
}

func TestDamageToAnyByteIsRefusedWithItsOffset(t *testing.T) {
	dir, content := t.TempDir(), goldenBytes(t)
	starts := append([]int{0, len(magic)}, goldenOffsets(t)...)
	for i := range content {
		next, _ := slices.BinarySearch(starts, i+1)
		for _, mask := range []byte{0x01, 0x80, 0xff} {
			content[i] ^= mask
			_, err := readBytes(t, dir, content)
			wantError(t, err, fmt.Sprintf("at offset %d", starts[next-1]))
			content[i] ^= mask
		}
	}
}

func TestUnusableFileIsRefusedCheaplyWithItsCause(t *testing.T) {
	good, offsets := goldenBytes(t), goldenOffsets(t)
	empty := compressed(nil)
	first := rawFrame(Checkpoint, 0, empty)
	bomb := compressed(make([]byte, maxDataSize+1))
	hugePayload := rawFrame(Events, 0, nil)
	hugePayload.stored = 1<<32 - 1
	for _, test := range []struct {
		name, want string
		content    []byte
	}{
		{"empty", "the file is empty", nil},
		{"text", "not a recording", []byte("name,score\r\n")},
		{"zeros", "not a recording", make([]byte, 4096)},
		{"CRLF", "not a recording", bytes.ReplaceAll(good, []byte("\n"), []byte("\r\n"))},
		{"newer", "format version 2 at offset 8, and this build reads up to 1", append(preamble(2), good[preambleSize:]...)},
		{"cut early", "cut at offset 5, before the end of its first checkpoint", good[:5]},
		{"block missing", "header does not match", slices.Concat(good[:offsets[1]], good[offsets[2]:])},
		{"two in one", "data after the end marker", slices.Concat(good, good)},
		{"events first", "offset 16: the first block is not a checkpoint", assemble(rawFrame(Events, 0, empty))},
		{"unknown kind", "unknown kind 9", assemble(first, rawFrame(9, 0, empty))},
		{"not flate", "cannot be decompressed", assemble(rawFrame(Checkpoint, 3, []byte("\xff\xff\xff")))},
		{"huge data", "larger than the limit", assemble(rawFrame(Checkpoint, 1<<32-1, empty))},
		{"huge payload", "larger than the limit", assemble(first, hugePayload)},
		{"overstated", "does not hold the 67108864 bytes", assemble(rawFrame(Checkpoint, maxDataSize, empty))},
		{"bomb, said to be small", "does not hold the 10 bytes", assemble(rawFrame(Checkpoint, 10, bomb))},
		{"bomb, said to fit", "does not hold the 67108864 bytes", assemble(rawFrame(Checkpoint, maxDataSize, bomb))},
	} {
		t.Run(test.name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := readBytes(t, t.TempDir(), test.content)
			runtime.ReadMemStats(&after)
			wantError(t, err, test.want)
			wantError(t, err, "sample"+Extension)
			if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 1<<20 {
				t.Errorf("allocated %d bytes", allocated)
			}
		})
	}
	_, err := Open(t.TempDir())
	wantError(t, err, "name one .tactus file")
}

// FuzzReader tries the input as a file, and as a payload behind correct checksums.
func FuzzReader(f *testing.F) {
	good := goldenBytes(f)
	f.Add(good, uint32(0))
	f.Add(good[:len(good)/2], uint32(0))
	f.Add(append(good[:100:100], make([]byte, 50)...), uint32(0))
	f.Add(preamble(2), uint32(1<<31))
	f.Add(compressed([]byte("state")), uint32(5))
	f.Add(compressed(make([]byte, 2*trustedSize)), uint32(2*trustedSize))
	f.Fuzz(func(t *testing.T, input []byte, size uint32) {
		dir := t.TempDir()
		if got, err := readBytes(t, dir, input); err == nil && got.blocks[0].Kind != Checkpoint {
			t.Errorf("the recording starts with %v", got.blocks[0])
		}
		got, err := readBytes(t, dir, assemble(rawFrame(Checkpoint, size, input), endFrame()))
		if err == nil && (got.cut || len(got.blocks[0].Data) != int(size)) {
			t.Errorf("a whole block of %d bytes has %d, and cut is %v", size, len(got.blocks[0].Data), got.cut)
		}
	})
}
