package transport

import "testing"

func TestEachTransportWorksOnRealSockets(t *testing.T) {
	f := onLoopback(t)
	for _, kind := range allKinds() {
		client, server := f.pair(kind)
		send(t, server, "welcome")
		expect(t, client, "welcome")
		must(t, server.Close())
		awaitEnd(client)
	}
}

func TestSmoke(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		client, server := simulate(t, "", ServerConfig{}).pair(kind)
		send(t, server, "welcome")
		expect(t, client, "welcome")
	})
}
