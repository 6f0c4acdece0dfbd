package link

import (
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

func TestOnlyAGrossOrLastingFloodClosesTheLink(t *testing.T) {
	const limit, patience = 10, time.Minute
	for name, c := range map[string]struct {
		kind      wire.Kind
		batch     int
		pause     time.Duration
		closesAt  time.Duration
		tolerance time.Duration
	}{
		"reliable, without a break":  {wire.KindPacket, 1, 0, longestHold, time.Second},
		"reliable, in large bursts":  {wire.KindPacket, 10 * limit, 2 * time.Second, patience, 10 * time.Second},
		"unreliable, 4 times over":   {wire.KindUnreliablePacket, 4 * limit, time.Second, patience, time.Second},
		"unreliable, 10 times over":  {wire.KindUnreliablePacket, limit, time.Second / 10, 4500 * time.Millisecond, time.Second / 2},
		"unreliable, 100 times over": {wire.KindUnreliablePacket, limit, time.Second / 100, 0, time.Second / 2},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				near, far := net.Pipe()
				e := &end{Link: New(pipe{near}, Config{
					MaxFrame: 100, MaxQueued: testQueue, MaxSilence: testSilence, Rate: Rate{Messages: limit, Bytes: 1000}, Counters: new(stats.Counters),
				})}
				go func() { _ = e.Run(e) }()
				go func() { _, _ = io.Copy(io.Discard, far) }()
				defer e.Abort(ErrClosed)

				start := time.Now()
				for ; e.Cause() == nil && time.Since(start) < patience; time.Sleep(c.pause) {
					for range c.batch {
						_, _ = far.Write([]byte{1, byte(c.kind)})
					}
				}
				took, cause := time.Since(start), e.Cause()
				if (took-c.closesAt).Abs() > c.tolerance || (cause == nil) != (c.closesAt == patience) || cause != nil && cause.Code != session.OverLimit {
					t.Errorf("after %v the cause is %v", took, cause)
				}
			})
		})
	}
}
