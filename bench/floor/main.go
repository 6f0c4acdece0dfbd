//go:build linux

// Floor measures what bare quic-go, or with -sealed bare SRTP, costs a server for a game's traffic, with no game:
// each client sends a 16-byte datagram at 60 Hz and receives one of -bytes at -send-hz.
// It prints one JSON line. Linux, two cores: server on core 0, clients on core 1.
package main

import (
	"bufio"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"flag"
	"fmt"
	"log"
	"math/big"
	"net"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/quic-go/quic-go"
)

const (
	inputPeriod = time.Second / 60
	inputSize   = 16
	warmUp      = 2 * time.Second
)

var (
	clients = flag.Int("clients", 200, "connections")
	size    = flag.Int("bytes", 300, "bytes in each datagram to a client")
	sendHz  = flag.Int("send-hz", 60, "datagrams to each client per second")
	seconds = flag.Int("seconds", 10, "seconds measured")
	sealed  = flag.Bool("sealed", false, "use sealed UDP in batches, as the lane does, in place of QUIC")
	role    = flag.String("role", "", "set by the parent process: server, or the server's address")

	config = &quic.Config{EnableDatagrams: true}
	ctx    = context.Background()
)

func main() {
	flag.Parse()
	time.AfterFunc(time.Duration(*seconds+30)*time.Second, func() { log.Fatal("timed out") })
	switch *role {
	case "":
		server, output := launch("0", "server")
		output.Scan()
		load, _ := launch("1", output.Text())
		output.Scan()
		fmt.Println(output.Text())
		_ = load.Process.Kill()
		check(server.Wait())
	case "server":
		serve()
	default:
		if *sealed {
			playSealed(*role)
		} else {
			playQUIC(*role)
		}
	}
}

func launch(core, role string) (*exec.Cmd, *bufio.Scanner) {
	args := append([]string{"-c", core, must(os.Executable()), "-role", role}, os.Args[1:]...)
	cmd := exec.Command("taskset", args...)
	cmd.Stderr = os.Stderr
	output := bufio.NewScanner(must(cmd.StdoutPipe()))
	check(cmd.Start())
	return cmd, output
}

// serveQUIC returns once every client has connected.
func serveQUIC(inputs, rounds *atomic.Int64) {
	listener := must(quic.ListenAddr("127.0.0.1:0", selfSigned(), config))
	fmt.Println(listener.Addr())

	conns := make([]*quic.Conn, *clients)
	for i := range conns {
		conns[i] = must(listener.Accept(ctx))
		go drain(conns[i], inputs)
	}
	go broadcast(conns, make([]byte, *size), time.Second/time.Duration(*sendHz), rounds)
}

func serve() {
	var inputs, rounds atomic.Int64
	if *sealed {
		serveSealed(&inputs, &rounds)
	} else {
		serveQUIC(&inputs, &rounds)
	}
	time.Sleep(warmUp)
	inputs.Store(0)
	rounds.Store(0)
	startCPU, start := cpuTime(), time.Now()
	time.Sleep(time.Duration(*seconds) * time.Second)
	elapsed := time.Since(start).Seconds()
	sent := float64(rounds.Load()) / elapsed
	fmt.Printf(`{"clients":%d,"cpu":%.3f,"inputHz":%.1f,"sendHz":%.1f,"bytesPerClientSec":%.0f,"rssMB":%.1f}`+"\n",
		*clients, (cpuTime()-startCPU).Seconds()/elapsed, float64(inputs.Load())/elapsed/float64(*clients),
		sent, sent*float64(*size), residentMiB())
}

func playQUIC(addr string) {
	tlsConfig := &tls.Config{InsecureSkipVerify: true, NextProtos: []string{"floor"}}
	conns := make([]*quic.Conn, *clients)
	for i := range conns {
		socket := must(net.ListenPacket("udp4", "127.0.0.1:0"))
		conns[i] = must(quic.Dial(ctx, socket, must(net.ResolveUDPAddr("udp4", addr)), tlsConfig, config))
		go drain(conns[i], new(atomic.Int64))
	}
	broadcast(conns, make([]byte, inputSize), inputPeriod, new(atomic.Int64))
}

func broadcast(conns []*quic.Conn, payload []byte, period time.Duration, rounds *atomic.Int64) {
	for range time.Tick(period) {
		for _, conn := range conns {
			check(conn.SendDatagram(payload))
		}
		rounds.Add(1)
	}
}

func drain(conn *quic.Conn, count *atomic.Int64) {
	for {
		if _, err := conn.ReceiveDatagram(ctx); err != nil {
			return
		}
		count.Add(1)
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func residentMiB() float64 {
	var pages, resident int
	must(fmt.Sscan(string(must(os.ReadFile("/proc/self/statm"))), &pages, &resident))
	return float64(resident*os.Getpagesize()) / (1 << 20)
}

func selfSigned() *tls.Config {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	check(err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour)}
	der := must(x509.CreateCertificate(rand.Reader, template, template, public, private))
	return &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}},
		NextProtos:   []string{"floor"},
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
