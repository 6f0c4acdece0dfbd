// Package seal wraps what a server stores, so that damage and newer formats are recognized.
package seal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/storagepb"
)

// A sealed record is a magic number, a format version, a CRC-32C of the rest, and a protobuf message.
// Version 2 is that of a head with parts, which a reader of version 1 would take for the whole.
const (
	magic         = "TCTS"
	formatVersion = 2
	sealSize      = len(magic) + 4 + 4
)

// Encode seals a checkpoint, a service's record, or a part of one.
func Encode(m proto.Message) ([]byte, error) {
	version := uint32(1)
	if head, is := m.(interface{ GetParts() *storagepb.Parts }); is && head.GetParts() != nil {
		version = formatVersion
	}
	header := binary.LittleEndian.AppendUint32([]byte(magic), version)
	data, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend(append(header, 0, 0, 0, 0), m)
	if err != nil {
		return nil, err
	}
	binary.LittleEndian.PutUint32(data[sealSize-4:], checksum(data[sealSize:]))
	return data, nil
}

// Decode is the inverse of [Encode]. Its error says why the data cannot be read.
func Decode(data []byte, m proto.Message) error {
	if len(data) < sealSize || !bytes.HasPrefix(data, []byte(magic)) {
		return errors.New("it was not written by Tactus")
	}
	if version := binary.LittleEndian.Uint32(data[len(magic):]); version == 0 || version > formatVersion {
		return fmt.Errorf("its format is version %d, and this build reads up to version %d", version, formatVersion)
	}
	if binary.LittleEndian.Uint32(data[sealSize-4:]) != checksum(data[sealSize:]) {
		return errors.New("it is damaged: its checksum is wrong")
	}
	if err := proto.Unmarshal(data[sealSize:], m); err != nil {
		return fmt.Errorf("it is damaged: %w", err)
	}
	return nil
}

func checksum(b []byte) uint32 { return crc32.Checksum(b, crc32.MakeTable(crc32.Castagnoli)) }
