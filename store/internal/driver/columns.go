package driver

import (
	"fmt"
	"hash/crc32"
	"time"

	"github.com/tactus-go/tactus/store"
)

// Checksum is what a checksum column holds.
func Checksum(data []byte) int64 { return int64(crc32.ChecksumIEEE(data)) }

// Data checks a head's data. It returns nil for none.
func Data(data []byte, checksum int64) ([]byte, error) {
	if Checksum(data) != checksum {
		return nil, fmt.Errorf("%w: its data does not match its checksum", store.ErrDamaged)
	}
	if len(data) == 0 {
		return nil, nil
	}
	return data, nil
}

// Row checks a row's value.
func Row(key, value []byte, checksum int64) (store.Row, error) {
	if Checksum(value) != checksum {
		return store.Row{}, &store.DamagedRowError{Key: string(key)}
	}
	return store.Row{Key: string(key), Value: value}, nil
}

// Due is what a due column holds: microseconds since 1970, or NULL.
func Due(due time.Time) *int64 {
	if due.IsZero() {
		return nil
	}
	return new(due.UnixMicro())
}

// Bytes never returns nil, which both engines would take for NULL.
func Bytes(data []byte) []byte {
	if data == nil {
		return []byte{}
	}
	return data
}

// Limit is the LIMIT clause for a limit where 0 means all.
func Limit(limit int) string {
	if limit <= 0 {
		return ""
	}
	return fmt.Sprintf(" LIMIT %d", limit)
}

// Direction is r's direction, for an ORDER BY clause.
func Direction(r store.Range) string {
	if r.Reverse {
		return " DESC"
	}
	return " ASC"
}
