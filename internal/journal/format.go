package journal

// A file is a preamble, blocks and an end marker. Integers are little-endian.
// docs/formats.md has the rules.
//
//	preamble  magic:8 version:4 crc:4
//	block     kind:1 tick:8 size:4 stored:4 payload-crc:4 header-crc:4 payload:stored terminator:1
//	end       a block of kind 255, with no payload

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"hash/crc32"
)

// Extension ends the name of every recording.
const Extension = ".tactus"

const (
	magic         = "\x89TACTUS\n"
	formatVersion = 1
	preambleSize  = len(magic) + 8
	headerSize    = 25
	endMarker     = Kind(255)
	// Since every block ends in this, zeros at the end of a file are never part of a whole block.
	terminator = '\n'

	maxDataSize   = 64 << 20
	maxStoredSize = maxDataSize + 1<<20 // flate expands random data a little
)

func preamble(version uint32) []byte {
	b := binary.LittleEndian.AppendUint32([]byte(magic), version)
	return binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE(b))
}

type header struct {
	kind     Kind
	tick     uint64
	size     uint32 // of the data
	stored   uint32 // of the payload, which is the data compressed
	checksum uint32 // of the payload
}

func (h header) blockSize() int64 { return headerSize + int64(h.stored) + 1 }

// put writes the header of a block that starts at offset in its file.
func (h header) put(b []byte, offset int64) {
	b[0] = byte(h.kind)
	binary.LittleEndian.PutUint64(b[1:], h.tick)
	binary.LittleEndian.PutUint32(b[9:], h.size)
	binary.LittleEndian.PutUint32(b[13:], h.stored)
	binary.LittleEndian.PutUint32(b[17:], h.checksum)
	binary.LittleEndian.PutUint32(b[21:], headerChecksum(b, offset))
}

func parseHeader(b []byte, offset int64) (h header, ok bool) {
	return header{
		kind:     Kind(b[0]),
		tick:     binary.LittleEndian.Uint64(b[1:]),
		size:     binary.LittleEndian.Uint32(b[9:]),
		stored:   binary.LittleEndian.Uint32(b[13:]),
		checksum: binary.LittleEndian.Uint32(b[17:]),
	}, binary.LittleEndian.Uint32(b[21:]) == headerChecksum(b, offset)
}

// headerChecksum covers the offset too, so that a block that is missing, repeated or moved is noticed.
func headerChecksum(b []byte, offset int64) uint32 {
	sum := crc32.ChecksumIEEE(binary.LittleEndian.AppendUint64(nil, uint64(offset)))
	return crc32.Update(sum, crc32.IEEETable, b[:headerSize-4])
}

// frame is an encoded block that has no place in a file yet.
type frame struct {
	header
	bytes []byte
}

func endFrame() frame {
	return frame{header{kind: endMarker}, append(make([]byte, headerSize), terminator)}
}

// at returns the bytes to write at offset.
func (f frame) at(offset int64) []byte {
	f.put(f.bytes, offset)
	return f.bytes
}

// encoder holds a compressor, which takes about 1 MB. The zero value is ready for use.
type encoder struct {
	compressor *flate.Writer
	buffer     bytes.Buffer
}

// encode returns a frame that is valid until the next call.
func (e *encoder) encode(block Block) frame {
	// Nothing here can fail: the level is valid, and a bytes.Buffer takes every write.
	if e.compressor == nil {
		e.compressor, _ = flate.NewWriter(nil, flate.BestSpeed)
	}
	e.buffer.Reset()
	e.buffer.Write(make([]byte, headerSize))
	e.compressor.Reset(&e.buffer)
	_, _ = e.compressor.Write(block.Data)
	_ = e.compressor.Close()
	payload := e.buffer.Bytes()[headerSize:]
	h := header{block.Kind, block.Tick, uint32(len(block.Data)), uint32(len(payload)), crc32.ChecksumIEEE(payload)}
	e.buffer.WriteByte(terminator)
	return frame{h, e.buffer.Bytes()}
}
