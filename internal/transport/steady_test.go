package transport

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/internal/netsim"
)

func TestEightClientsExchangeDatagramsForAMinute(t *testing.T) {
	const clients, ticks = 8, 3600
	synctest.Test(t, func(t *testing.T) {
		f := simulate(t, "", ServerConfig{})
		var ends []Conn
		for range clients {
			f.network = f.sim.NewLink(netsim.Faults{Latency: 30 * time.Millisecond, Jitter: 5 * time.Millisecond})
			client, server := f.pair(QUIC)
			ends = append(ends, client, server)
		}
		counts := make(chan int)
		for _, c := range ends {
			go func() {
				count := 0
				for _, err := c.ReceiveDatagram(); err == nil; _, err = c.ReceiveDatagram() {
					count++
				}
				counts <- count
			}()
		}
		for range ticks {
			for _, c := range ends {
				must(t, c.SendDatagram(make([]byte, 100)))
			}
			time.Sleep(time.Second / 60)
		}
		time.Sleep(time.Second)
		f.server.Close()
		for range ends {
			if count := <-counts; count != ticks {
				t.Errorf("received %d of %d datagrams", count, ticks)
			}
		}
	})
}
