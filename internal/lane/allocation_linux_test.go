//go:build !race

package lane

import (
	"net"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/socket"
)

// The race detector has a sync.Pool drop what it is given.
func TestAMessageThereAndBackAllocatesNothing(t *testing.T) {
	for _, c := range ciphers {
		listen := func() net.PacketConn {
			conn, err := net.ListenPacket("udp", "127.0.0.1:0")
			check(t, err)
			return conn
		}
		arrived := make(chan struct{}, 1)
		signal := func([]byte) { arrived <- struct{}{} }
		p := connect(t, c.feature, socket.Batched(listen()), listen(), signal, signal)
		for deadline := time.Now().Add(time.Minute); !p.server.Working(); time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the lane does not work")
			}
		}
		allocations := testing.AllocsPerRun(200, func() {
			p.client.Send(State, padding[:30])
			<-arrived
			p.server.Send(State, padding[:])
			<-arrived
		})
		if allocations > 0 {
			t.Errorf("%v allocations with %s", allocations, c.feature)
		}
	}
}
