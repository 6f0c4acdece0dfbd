//go:build !linux && !darwin

package transport

import (
	"errors"
	"net"
)

func limitUnsent(*net.TCPConn, int) error { return errors.ErrUnsupported }
