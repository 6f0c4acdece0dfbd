package replica

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tactus-go/tactus/internal/crew"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
)

// threeWorkers is a crew whatever the machine. It counts its runs.
type threeWorkers struct {
	crew.Crew
	runs    int
	running bool
}

func (*threeWorkers) Count() int { return 3 }

func (w *threeWorkers) Run(workers, jobs int, do func(worker, job int)) {
	w.runs, w.running = w.runs+1, true
	w.Crew.Run(workers, jobs, do)
	w.running = false
}

// throng is a world of walkers, whose viewers lose some acks.
type throng struct {
	*rig
	random  *rand.Rand
	table   *Table
	viewers []*Viewer
	sent    []byte
}

func newThrong(t *testing.T, viewers int, filter func(*Viewer, *Entity) bool) *throng {
	th := &throng{rig: newRig(t, 1500), random: rand.New(rand.NewPCG(1, 2))}
	th.table = th.rig.table(&testpb.Everything{}, TableConfig{Position: position, Radius: 90, Filter: filter})
	for i := range viewers + 100 {
		e := th.table.Spawn(&testpb.Everything{X: th.random.Float32() * 100, Numbers: make([]int32, i%2*50)})
		if i < viewers {
			v := &Viewer{Player: i}
			v.Reset(1, i%5 > 0)
			v.SetAvatar(e)
			v.Follow(e)
			th.viewers = append(th.viewers, v)
		}
	}
	return th
}

func (th *throng) tick(loss float64) {
	for e := range th.table.All() {
		m := e.Message.(*testpb.Everything)
		m.X += th.random.Float32()*4 - 2
		if len(m.Numbers) > 0 {
			m.Numbers[th.ticks%50] ^= 1
		}
	}
	th.capture()
	th.sent = th.sent[:0]
	th.Snapshots(th.viewers, th.now, func(v *Viewer, stream, datagrams []byte) {
		th.sent = append(append(th.sent, stream...), datagrams...)
		if th.random.Float64() >= loss {
			th.must(v.Ack(wire.Ack{Newest: v.view.flight.sequence, Applied: 1<<32 - 1}, th.now))
		}
	})
}

func TestWorkersWriteTheSameBytesAsOneCore(t *testing.T) {
	for _, filtered := range []bool{false, true} {
		workers := new(threeWorkers)
		var filter func(*Viewer, *Entity) bool
		if filtered {
			filter = func(v *Viewer, e *Entity) bool {
				if workers.running {
					t.Error("a filter ran beside the workers")
				}
				return (v.Player.(int)+int(e.ID()+uint32(e.table.source.tick)))%40 > 0
			}
		}
		alone, shared := newThrong(t, 200, filter), newThrong(t, 200, filter)
		shared.Workers = workers
		for tick := range 6 {
			for _, th := range []*throng{alone, shared} {
				if tick == 3 {
					th.table.entities[250].Despawn()
					th.table.entities[251].SetOwner(th.viewers[0])
				}
				th.tick(0.3)
			}
			if len(alone.sent) == 0 || !bytes.Equal(alone.sent, shared.sent) {
				t.Fatalf("at tick %d one core wrote %d bytes, and the workers %d others", tick, len(alone.sent), len(shared.sent))
			}
		}
		if workers.runs < 5 {
			t.Errorf("the workers ran %d times", workers.runs)
		}
	}
}

func TestASmallWorldWakesNoWorker(t *testing.T) {
	th, workers := newThrong(t, 50, nil), new(threeWorkers)
	th.Workers = workers
	for range 3 {
		th.tick(0)
	}
	if workers.runs > 0 || len(th.builders) > 1 {
		t.Errorf("it ran workers %d times, with %d builders", workers.runs, len(th.builders))
	}
}

func TestAViewOfAnySizeFillsInAFewSnapshots(t *testing.T) {
	r := newRig(t, 1000)
	bodies := r.bodies()
	for range 2000 {
		bodies.Spawn(&testpb.Body{Cargo: make([]byte, 200)})
	}
	c := r.join()
	var sizes []int
	for range fillingSnapshots {
		r.step(1)
		sizes = append(sizes, bytesIn(c.stream))
	}
	if held := len(c.Tables[0].Entities); held != 2000 || slices.Max(sizes) > 70_000 {
		t.Errorf("the client holds %d entities after snapshots of %v bytes", held, sizes)
	}
	for range 1000 {
		bodies.Spawn(&testpb.Body{Cargo: make([]byte, 200)})
	}
	if r.step(2); bytesIn(c.stream) > 1300 {
		t.Errorf("once the view is full, a snapshot takes %d bytes of a budget of 1000", bytesIn(c.stream))
	}
}
