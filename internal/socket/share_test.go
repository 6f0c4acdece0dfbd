package socket

import (
	"net"
	"testing"

	"golang.org/x/net/ipv4"
)

// bare hides all but the methods of a PacketConn.
func bare(conn net.PacketConn) net.PacketConn { return struct{ net.PacketConn }{conn} }

func TestASharedSocketKeepsItsTwoProtocolsApart(t *testing.T) {
	for name, wrap := range map[string]func(net.PacketConn) net.PacketConn{"batched": Batched, "plain": plain, "bare": bare} {
		t.Run(name, func(t *testing.T) {
			var answers []Packet
			server := Share(listen(t, "127.0.0.1:0", wrap), func(packet []byte, from Path) bool {
				if packet[0] == '+' {
					answers = append(answers, Packet{[]byte("re " + string(packet)), from})
				}
				return packet[0] == '+'
			})
			client := listen(t, "127.0.0.1:0", plain)
			for _, payload := range []string{"+1", "first", "+2", "+3", "the second"} {
				write(t, client, server.LocalAddr(), payload)
			}
			if left := readAll(t, server, 2); left != "first;the second;" {
				t.Errorf("it left %q", left)
			}
			server.WritePackets(answers)
			for _, want := range []string{"re +1", "re +2", "re +3"} {
				expect(t, client, want)
			}
		})
	}
}

// readAll reads so many packets as quic-go would.
func readAll(t *testing.T, conn net.PacketConn, count int) (all string) {
	batch := make([]ipv4.Message, 8)
	for i := range batch {
		batch[i].Buffers = [][]byte{make([]byte, 100)}
	}
	for count > 0 {
		var err error
		n := 1
		if batched, ok := conn.(interface {
			ReadBatch([]ipv4.Message, int) (int, error)
		}); ok {
			n, err = batched.ReadBatch(batch, 0)
		} else {
			batch[0].N, _, err = conn.ReadFrom(batch[0].Buffers[0])
		}
		check(t, err)
		for _, m := range batch[:n] {
			all, count = all+string(m.Buffers[0][:m.N])+";", count-1
		}
	}
	return all
}
