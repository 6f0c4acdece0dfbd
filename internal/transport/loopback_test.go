package transport

import (
	"errors"
	"net"
	"testing"
	"time"
)

func TestEachTransportWorksOnRealSockets(t *testing.T) {
	f := onLoopback(t)
	for _, kind := range allKinds() {
		client, server := f.pair(kind)
		send(t, server, "welcome")
		expect(t, client, "welcome")
		if server.HasDatagrams() {
			must(t, server.SendDatagram(make([]byte, MaxDatagram)))
			if got, err := client.ReceiveDatagram(); len(got) != MaxDatagram {
				t.Errorf("%s: received %d bytes, error %v", kind, len(got), err)
			}
		}
		must(t, server.Close())
		awaitEnd(client)
	}
}

func TestBindUsesOnePortAndNamesATakenOne(t *testing.T) {
	udp, tcp, err := Bind(" http://LocalHost:0/ ")
	must(t, err)
	defer closeAll(udp, tcp)
	addr := tcp.Addr().String()
	if udp.LocalAddr().String() != addr {
		t.Fatalf("UDP is on %s, TCP on %s", udp.LocalAddr(), addr)
	}
	_, _, err = Bind(addr)
	wantError(t, err, addr, "in use", "tcp")
	must(t, tcp.Close())
	_, _, err = Bind(addr)
	wantError(t, err, addr, "in use", "udp")
}

func TestKernelHoldsLittleForAWebSocketThatIsNotRead(t *testing.T) {
	_, server := onLoopback(t).pair(WebSocket)
	// A slow machine only writes less before the close. Linux's own limit is over 2 MiB.
	defer time.AfterFunc(200*time.Millisecond, func() { closeAll(server) }).Stop()
	for written := 0; written < 1<<20; {
		n, err := server.Write(make([]byte, 4000))
		if errors.Is(err, net.ErrClosed) {
			t.Logf("blocked after %d bytes", written)
			return
		}
		must(t, err)
		written += n
	}
	t.Error("wrote 1 MiB without blocking")
}
