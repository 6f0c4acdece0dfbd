package transport

import (
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func TestARequestInProgressIsFinishedBeforeTheServerCloses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := simulate(t, "", ServerConfig{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(time.Second)
			_, _ = io.WriteString(w, "done")
		})})
		closed := make(chan struct{})
		defer func() { <-closed }()
		time.AfterFunc(time.Second/2, func() {
			f.server.StopAccepting()
			f.server.FinishRequests()
			f.server.Close()
			close(closed)
		})
		if got := f.get("http://"+simAddr+"/slow", nil); got.body != "done" {
			t.Errorf("got %+v", got)
		}
	})
}
