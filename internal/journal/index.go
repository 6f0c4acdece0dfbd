package journal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
)

// index says where a file's whole blocks are.
type index struct {
	blocks   []placedBlock
	complete bool // the file has its end marker
}

type placedBlock struct {
	header
	offset int64
}

func scan(file io.ReaderAt, size int64) (index, error) {
	if err := checkPreamble(file, size); err != nil {
		return index{}, err
	}
	size, err := sizeWithoutZeroTail(file, size)
	if err != nil {
		return index{}, err
	}
	var found index
	buffer := make([]byte, headerSize+1) // the shortest block
	for offset := int64(preambleSize); offset+int64(len(buffer)) <= size; {
		if err := readAt(file, buffer, offset); err != nil {
			return index{}, err
		}
		h, err := checkHeader(buffer, offset)
		if err != nil {
			return index{}, err
		}
		next := offset + h.blockSize()
		switch {
		case h.kind == endMarker && next < size:
			return index{}, damaged(next, "there is data after the end marker")
		case h.kind == endMarker:
			found.complete = true
		case next <= size:
			found.blocks = append(found.blocks, placedBlock{h, offset})
		}
		offset = next
	}
	if len(found.blocks) == 0 {
		return index{}, cutEarly(size)
	}
	return found, nil
}

func checkPreamble(file io.ReaderAt, size int64) error {
	b := make([]byte, min(size, int64(preambleSize)))
	if err := readAt(file, b, 0); err != nil {
		return err
	}
	switch {
	case size == 0:
		return errors.New("not a recording: the file is empty")
	case !startsLikeRecording(b):
		return errors.New("not a recording: the Tactus signature is missing at offset 0")
	case len(b) < preambleSize:
		return cutEarly(size)
	}
	version := binary.LittleEndian.Uint32(b[len(magic):])
	switch {
	case version == 0 || !bytes.Equal(b, preamble(version)):
		return damaged(int64(len(magic)), "the format version is not valid")
	case version > formatVersion:
		return fmt.Errorf("the recording has format version %d at offset %d, and this build reads up to %d: use a newer Tactus",
			version, len(magic), formatVersion)
	}
	return nil
}

// startsLikeRecording compares a file's first bytes, however few, with the magic.
func startsLikeRecording(b []byte) bool {
	return strings.HasPrefix(magic, string(b[:min(len(b), len(magic))]))
}

// checkHeader takes a header and the byte after it.
func checkHeader(b []byte, offset int64) (header, error) {
	h, ok := parseHeader(b, offset)
	switch {
	case !ok:
		return h, damaged(offset, "the block's header does not match its checksum")
	case h.kind != Checkpoint && offset == int64(preambleSize):
		return h, damaged(offset, "the first block is not a checkpoint")
	case h.kind != Checkpoint && h.kind != Events && h.kind != endMarker:
		return h, damaged(offset, "the block has the unknown kind %d", h.kind)
	case h.kind == endMarker && !bytes.Equal(b, endFrame().at(offset)):
		return h, damaged(offset, "the end marker is malformed")
	case h.size > maxDataSize || h.stored > maxStoredSize:
		return h, damaged(offset, "the block is larger than the limit of %d MiB", maxDataSize>>20)
	}
	return h, nil
}

// sizeWithoutZeroTail leaves out the zeros that a file system can put in
// place of the last writes when the machine loses power.
func sizeWithoutZeroTail(file io.ReaderAt, size int64) (int64, error) {
	buffer := make([]byte, min(size, 32<<10))
	for size > 0 {
		chunk := buffer[:min(size, int64(len(buffer)))]
		size -= int64(len(chunk))
		if err := readAt(file, chunk, size); err != nil {
			return 0, err
		}
		if kept := len(bytes.TrimRight(chunk, "\x00")); kept > 0 {
			return size + int64(kept), nil
		}
	}
	return 0, nil
}

func readAt(file io.ReaderAt, b []byte, offset int64) error {
	if n, err := file.ReadAt(b, offset); n < len(b) {
		return fmt.Errorf("read at offset %d: %w", offset, err)
	}
	return nil
}

func damaged(offset int64, format string, args ...any) error {
	return fmt.Errorf("the recording is damaged at offset %d: %s", offset, fmt.Sprintf(format, args...))
}

func cutEarly(size int64) error {
	return fmt.Errorf("the recording is cut at offset %d, before the end of its first checkpoint", size)
}
