package socket

import (
	"net"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAnAnswerLeavesFromTheAddressThatWasAsked(t *testing.T) {
	var path Path
	server := Share(listen(t, ":0", Batched), func(_ []byte, from Path) bool {
		path = from
		return false
	}).(*udp)
	check(t, control(server.reader.socket, func(fd int) error {
		_ = unix.SetsockoptInt(fd, unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO, 1) // both as quic-go does
		return unix.SetsockoptInt(fd, unix.IPPROTO_IP, unix.IP_PKTINFO, 1)
	}))
	client := listen(t, "127.0.0.1:0", plain)
	asked := &net.UDPAddr{IP: net.IPv4(127, 0, 0, 7), Port: server.LocalAddr().(*net.UDPAddr).Port}
	write(t, client, asked, "question")
	_, _, _, _, err := server.ReadMsgUDP(make([]byte, 100), make([]byte, 128))
	check(t, err)
	server.WritePackets([]Packet{{[]byte("answer"), path}})
	if from := expect(t, client, "answer"); from.String() != asked.String() {
		t.Errorf("it came from %v, want %v", from, asked)
	}
}
