//go:build linux

package main

import (
	"encoding/binary"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/pion/rtp"
	"github.com/pion/srtp/v3"
	"golang.org/x/net/ipv4"
)

const (
	rtpHeader = 12
	readBatch = 64
	// readPause lets packets gather, as Tactus does.
	readPause = time.Millisecond
)

// direction seals or opens one client's packets, whose SSRC is its number. The key is no secret, since they hold nothing.
type direction struct {
	context  *srtp.Context
	header   rtp.Header
	sequence uint16
}

func newDirections() []*direction {
	all := make([]*direction, *clients)
	for i := range all {
		all[i] = &direction{context: must(srtp.CreateContext(make([]byte, 16), make([]byte, 12), srtp.ProtectionProfileAeadAes128Gcm))}
	}
	return all
}

func (d *direction) seal(buffer []byte, client, size int) []byte {
	d.sequence++
	buffer = buffer[:rtpHeader+size]
	buffer[0] = 0x80
	binary.BigEndian.PutUint16(buffer[2:], d.sequence)
	binary.BigEndian.PutUint32(buffer[8:], uint32(client))
	return must(d.context.EncryptRTP(buffer, buffer, &d.header))
}

func newBuffer() []byte { return make([]byte, rtpHeader+*size+64) }

func newBatch(n int) []ipv4.Message {
	batch := make([]ipv4.Message, n)
	for i := range batch {
		batch[i].Buffers = [][]byte{newBuffer()}
	}
	return batch
}

// serveSealed returns once it has heard from every client.
func serveSealed(inputs, rounds *atomic.Int64) {
	socket := must(net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	check(socket.SetReadBuffer(7 << 20))
	fmt.Println(socket.LocalAddr())
	conn, outgoing, known := ipv4.NewPacketConn(socket), newBatch(*clients), make(chan struct{})
	go func() {
		in, incoming, unknown := newDirections(), newBatch(readBatch), *clients
		for {
			n := must(conn.ReadBatch(incoming, 0))
			for _, m := range incoming[:n] {
				packet := m.Buffers[0][:m.N]
				client := binary.BigEndian.Uint32(packet[8:])
				must(in[client].context.DecryptRTP(packet, packet, &in[client].header))
				if unknown > 0 && outgoing[client].Addr == nil {
					outgoing[client].Addr = m.Addr
					unknown--
					if unknown == 0 {
						close(known)
					}
				}
			}
			inputs.Add(int64(n))
			if n < readBatch {
				time.Sleep(readPause)
			}
		}
	}()
	<-known
	go func() {
		out := newDirections()
		for range time.Tick(time.Second / time.Duration(*sendHz)) {
			for client, m := range outgoing {
				m.Buffers[0] = out[client].seal(m.Buffers[0], client, *size)
			}
			for rest := outgoing; len(rest) > 0; {
				rest = rest[must(conn.WriteBatch(rest, 0)):]
			}
			rounds.Add(1)
		}
	}()
}

func playSealed(addr string) {
	out, sockets := newDirections(), make([]net.Conn, *clients)
	for client, in := range newDirections() {
		sockets[client] = must(net.Dial("udp4", addr))
		go func() {
			for buffer := newBuffer(); ; {
				n, err := sockets[client].Read(buffer)
				if err != nil {
					return
				}
				must(in.context.DecryptRTP(buffer, buffer[:n], &in.header))
			}
		}()
	}
	buffer := newBuffer()
	for range time.Tick(inputPeriod) {
		for client, socket := range sockets {
			_, _ = socket.Write(out[client].seal(buffer, client, inputSize)) // it fails once the server has finished
		}
	}
}
