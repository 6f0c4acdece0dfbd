package replica

import "time"

const (
	// worthAWorker is how many entities in view, over all viewers, repay the waking of a core.
	worthAWorker = 25_000
	// viewerCost is what a snapshot costs beside its entities, counted in them.
	viewerCost = 20
	// viewersPerJob makes jobs small enough to share out evenly.
	viewersPerJob = 16
	// maxKeptFrames is the most memory that a job holds on to, after a burst such as a join.
	maxKeptFrames = 256 << 10
)

// Workers is the means to use several cores.
type Workers interface {
	// Count returns how many workers can run at once.
	Count() int
	// Run calls do once for each job, and returns when all have. Calls for one worker do not overlap.
	Run(workers, jobs int, do func(worker, job int))
}

// round is the snapshots of one tick, while workers build them.
type round struct {
	now  time.Time
	jobs []job
	do   func(worker, job int) // Source.work, kept so that a round allocates nothing
}

// job is the snapshots of a few viewers.
type job struct {
	parcels []parcel
	frames  []byte
}

// parcel locates a viewer's snapshot in its job's frames.
type parcel struct {
	viewer            *Viewer
	stream, datagrams span
}

// Snapshots calls send, in order, with each viewer's [Source.Snapshot] that is not empty.
// Filters and send run on the caller's goroutine. The bytes do not depend on the workers.
func (s *Source) Snapshots(viewers []*Viewer, now time.Time, send func(v *Viewer, stream, datagrams []byte)) {
	workers := s.workersFor(viewers)
	if workers < 2 {
		for _, v := range viewers {
			if stream, datagrams := s.Snapshot(v, now); len(stream)+len(datagrams) > 0 {
				send(v, stream, datagrams)
			}
		}
		return
	}
	for len(s.builders) < workers {
		s.builders = append(s.builders, new(builder))
	}
	s.plan(viewers, now)
	s.Workers.Run(workers, len(s.round.jobs), s.round.do)
	for i := range s.round.jobs {
		s.round.jobs[i].deliver(send)
	}
}

func (s *Source) workersFor(viewers []*Viewer) int {
	if s.Workers == nil || s.usage != nil {
		return 1
	}
	work := 0
	for _, v := range viewers {
		work += viewerCost + len(v.view.sights)
	}
	if work < 2*worthAWorker {
		return 1
	}
	return min(work/worthAWorker, s.Workers.Count())
}

// plan shares out the viewers, and does all that workers may not. After it, they only read the entities.
func (s *Source) plan(viewers []*Viewer, now time.Time) {
	r := &s.round
	if r.do == nil {
		r.do = s.work
	}
	r.now, r.jobs = now, extend(r.jobs, (len(viewers)+viewersPerJob-1)/viewersPerJob)
	for i := range r.jobs {
		r.jobs[i].parcels, r.jobs[i].frames = r.jobs[i].parcels[:0], r.jobs[i].frames[:0]
	}
	for _, t := range s.replicated {
		t.placeEntities()
	}
	for i, v := range viewers {
		if !s.mayBeSent(v, now) {
			continue
		}
		if s.filtered {
			s.builders[0].look(s, v)
		}
		j := &r.jobs[i/viewersPerJob]
		j.parcels = append(j.parcels, parcel{viewer: v})
	}
}

func (s *Source) work(worker, job int) {
	b, j := s.builders[worker], &s.round.jobs[job]
	for i := range j.parcels {
		p := &j.parcels[i]
		if !s.filtered {
			b.look(s, p.viewer)
		}
		stream, datagrams := b.build(s, p.viewer, s.round.now)
		p.stream, p.datagrams = j.keep(stream), j.keep(datagrams)
	}
}

func (j *job) keep(frames []byte) span {
	start := len(j.frames)
	j.frames = append(j.frames, frames...)
	return span{uint32(start), uint32(len(j.frames))}
}

func (j *job) deliver(send func(v *Viewer, stream, datagrams []byte)) {
	for _, p := range j.parcels {
		if p.stream.size()+p.datagrams.size() > 0 {
			send(p.viewer, p.stream.of(j.frames), p.datagrams.of(j.frames))
		}
	}
	clear(j.parcels)
	if cap(j.frames) > maxKeptFrames {
		j.frames = nil
	}
}
