package socket

import (
	"bytes"
	"errors"
	"net"
	"strings"
	"testing"
	"unsafe"

	"github.com/quic-go/quic-go"
	"golang.org/x/sys/unix"
)

func controlMessage(level, kind int32, data ...byte) []byte {
	b := make([]byte, unix.CmsgSpace(len(data)))
	h := (*unix.Cmsghdr)(unsafe.Pointer(&b[0]))
	h.Level, h.Type = level, kind
	h.SetLen(unix.CmsgLen(len(data)))
	copy(b[unix.CmsgLen(0):], data)
	return b
}

func TestECNMarksPassBothWaysAndOnlyLargeWritesAreSegmented(t *testing.T) {
	server, client := listen(t, "127.0.0.1:0", Batched).(*udp), listen(t, "127.0.0.1:0", Batched).(*udp)
	check(t, control(client.reader.socket, func(fd int) error { return unix.SetsockoptInt(fd, unix.IPPROTO_IP, unix.IP_RECVTOS, 1) }))
	mark := controlMessage(unix.IPPROTO_IP, unix.IP_TOS, 2)
	segments := controlMessage(unix.IPPROTO_UDP, unix.UDP_SEGMENT, 2, 2) // of 514 bytes, in either byte order
	var sender quic.OOBCapablePacketConn = server

	for _, size := range []int{1000, 3 * 514} {
		_, _, err := sender.WriteMsgUDP(make([]byte, size), append(segments, mark...), client.LocalAddr().(*net.UDPAddr))
		check(t, err)
	}
	for _, want := range []int{1000, 514, 514, 514} {
		oob := make([]byte, 100)
		n, oobn, _, _, err := client.ReadMsgUDP(make([]byte, 2000), oob)
		if err != nil || n != want || !bytes.Equal(oob[:oobn], mark) {
			t.Fatalf("read %d bytes with %x and %v, want %d with %x", n, oob[:oobn], err, want, mark)
		}
	}
}

func TestAPacketThatFailsDoesNotStopTheOthers(t *testing.T) {
	server, client := listen(t, "127.0.0.1:0", Batched), listen(t, "127.0.0.1:0", plain)
	write(t, server, client.LocalAddr(), "before")
	write(t, server, &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}, "the kernel refuses port 0")
	write(t, server, client.LocalAddr(), "after")
	if _, err := server.WriteTo([]byte(strings.Repeat("x", 1<<16)), client.LocalAddr()); !errors.Is(err, unix.EMSGSIZE) {
		t.Errorf("a write that is too large got %v", err)
	}
	expect(t, client, "before")
	expect(t, client, "after")
}

func TestAnAddressSurvivesTheKernelsForm(t *testing.T) {
	for _, want := range []*net.UDPAddr{
		{IP: net.IP{192, 0, 2, 1}, Port: 4433}, // through a socket for both families
		{IP: net.ParseIP("fe80::1"), Port: 65535, Zone: "3"},
	} {
		var e envelope
		if !e.addressTo(want, unix.AF_INET6) || e.sender().String() != want.String() {
			t.Errorf("%v became %v", want, e.sender())
		}
	}
}
