//go:build unix

package cluster_test

import (
	"syscall"
	"testing"

	"github.com/tactus-go/tactus/client"
)

func TestTheQueueToAPausedNodeIsBoundedAndCountedAndRecovers(t *testing.T) {
	t.Parallel()
	const sent, fitting, unreachable = 36, 64<<20/parcelSize - 1, `tactus_dropped_messages_total{reason="node_unreachable"}`
	b := newTestbed(t)
	sender := b.start()
	ann := b.play("1", client.QUIC, sender)
	receiver := b.start()
	bob := b.play("2", client.WebSocket, receiver)
	ann.command("parcel " + bob.key)
	until(t, "the first parcel has arrived", func() bool { return bob.books()["parcels"] == 1 })

	receiver.signal(syscall.SIGSTOP)
	for range sent {
		ann.command("parcel " + bob.key)
	}
	until(t, "those past the bound are counted", func() bool { return sender.metric(unreachable) >= sent-fitting })
	receiver.signal(syscall.SIGCONT)
	until(t, "parcels get through again", func() bool {
		dropped := sender.metric(unreachable)
		ann.command("parcel " + bob.key)
		return bob.books()["parcels"] > 1+fitting && sender.metric(unreachable) == dropped
	})
}

func TestANodeKeepsNothingOfThoseThatComeAndGo(t *testing.T) {
	t.Parallel()
	b := newTestbed(t)
	stayer := b.start()
	holdings := func() (goroutines, files float64) {
		return stayer.metric("go_goroutines"), stayer.metric("process_open_fds")
	}
	goroutines, files := holdings()
	for range 2 {
		b.start().stop()
		b.start("-lease=3s").kill()
	}
	// Each of the four had 2 files here, and more than 2 goroutines. The admin port's own come and go.
	until(t, "the node holds no more than before", func() bool {
		goroutinesNow, filesNow := holdings()
		return len(stayer.members()) == 1 && goroutinesNow <= goroutines+1 && filesNow <= files
	})
}

func TestAPortInUseIsNamed(t *testing.T) {
	t.Parallel()
	b := newTestbed(t)
	taken := b.start().nodeAddr
	b.refused([]string{"-node-addr", taken}, "listen for other nodes on "+taken, "address already in use")
}

func TestAnUnreachableEtcdIsNamed(t *testing.T) {
	t.Parallel()
	b := newTestbed(t)
	nowhere := b.freeAddr()
	b.refused([]string{"-etcd", nowhere}, "etcd at "+nowhere, "connection refused", "check that it runs")
}
