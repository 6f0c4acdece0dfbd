package journal

import (
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
)

// A header's word is taken for data up to this size. Larger data is measured before it is allocated.
const trustedSize = 1 << 20

// Reader reads a recording as it was when it was opened. It is for one goroutine at a time.
type Reader struct {
	index
	file         *os.File
	decompressor io.Reader
}

// Open opens a recording, and checks the header of every block.
// Damage to a block's payload is found by [Reader.Read].
func Open(path string) (*Reader, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // opening a pipe would block
		return nil, fmt.Errorf("%s: not a recording: name one %s file", path, Extension)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	index, err := scan(file, info.Size())
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Reader{index: index, file: file, decompressor: flate.NewReader(nil)}, nil
}

// Len returns the number of whole blocks. There is at least one, and the first is a [Checkpoint].
func (r *Reader) Len() int { return len(r.blocks) }

// Cut reports whether the end marker is missing: the recording was cut short, or is still being written.
func (r *Reader) Cut() bool { return !r.complete }

// Header returns block i without its Data.
func (r *Reader) Header(i int) Block {
	return Block{Kind: r.blocks[i].kind, Tick: r.blocks[i].tick}
}

// Read returns block i. The caller owns its Data.
func (r *Reader) Read(i int) (Block, error) {
	data, err := r.data(r.blocks[i])
	if err != nil {
		return Block{}, fmt.Errorf("%s: %w", r.file.Name(), err)
	}
	block := r.Header(i)
	block.Data = data
	return block, nil
}

// Close closes the file.
func (r *Reader) Close() error { return r.file.Close() }

func (r *Reader) data(block placedBlock) ([]byte, error) {
	body := make([]byte, block.stored+1)
	if err := readAt(r.file, body, block.offset+headerSize); err != nil {
		return nil, err
	}
	payload := body[:block.stored]
	if crc32.ChecksumIEEE(payload) != block.checksum || body[block.stored] != terminator {
		return nil, damaged(block.offset, "the block does not match its checksum")
	}
	if block.size > trustedSize {
		if err := r.inflate(io.Discard, payload, block); err != nil {
			return nil, err
		}
	}
	data := bytes.NewBuffer(make([]byte, 0, block.size+1+bytes.MinRead)) // so that it never grows
	if err := r.inflate(data, payload, block); err != nil {
		return nil, err
	}
	return data.Bytes(), nil
}

// inflate stops one byte past the size in the block's header.
func (r *Reader) inflate(to io.Writer, payload []byte, block placedBlock) error {
	if err := r.decompressor.(flate.Resetter).Reset(bytes.NewReader(payload), nil); err != nil {
		return err
	}
	switch n, err := io.CopyN(to, r.decompressor, int64(block.size)+1); {
	case err != nil && !errors.Is(err, io.EOF):
		return damaged(block.offset, "the block cannot be decompressed: %v", err)
	case n != int64(block.size):
		return damaged(block.offset, "the block does not hold the %d bytes that its header gives", block.size)
	}
	return nil
}
