package client

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/step"
	"github.com/tactus-go/tactus/internal/wire"
)

// stage holds the figures of one table. It is empty until the game first draws from the table.
type stage struct {
	client  *Client
	of      step.Table
	floats  replica.Floats
	rewinds bool

	open      bool
	predicted bool      // a step has used the table
	figures   []*figure // sorted by id, and then by age
	arrived   []*figure // since the last frame
	confirmed [][2]ID   // likewise: provisional ids, and the world's

	onAppear, onVanish func(ID, proto.Message)
	onConfirm          func(provisional, id ID)
}

// stays returns the figures of an id, and where they begin.
func (s *stage) stays(id ID) (figures []*figure, at int) {
	at, _ = slices.BinarySearchFunc(s.figures, id, func(f *figure, id ID) int { return cmp.Compare(f.id, id) })
	end := at
	for end < len(s.figures) && s.figures[end].id == id {
		end++
	}
	return s.figures[at:end], at
}

func (s *stage) insert(f *figure) {
	earlier, at := s.stays(f.id)
	s.figures = slices.Insert(s.figures, at+len(earlier), f)
}

// take takes in what is new of a table's entities, and of those that left it. The caller holds the lock.
func (s *stage) take(source *replica.CopiedTable, departed []*replica.CopiedEntity) {
	if !s.open {
		return
	}
	s.rewinds = source.Rewinds
	source.Record()
	for _, entities := range [...][]*replica.CopiedEntity{departed, source.Entities} {
		for _, e := range entities {
			if !e.HasNews() {
				continue
			}
			s.inform(s.figureOf(e), e)
		}
	}
	for _, f := range s.figures { // the copy forgets what left long before this frame
		if e := source.Find(f.id); f.until == 0 && (e == nil || e.Since != f.since) {
			f.until = f.history.Newest() // zero for a spawn that has not come
		}
	}
}

// inform gives a figure its entity's news. No datagram applies until a change of owner has come, so a late
// one holds the figure up while the others go on. It then makes up the distance gradually.
func (s *stage) inform(f *figure, e *replica.CopiedEntity) {
	frame, lastDrawn := s.client.frame, float64(s.client.timeline.moment)/wire.MomentsPerTick
	place := func() []float64 { return s.floats.Get(f.history.At(max(lastDrawn, f.notBefore), s.of.Type, s.floats)) }
	sliding := f.handover.share(frame) > 0 && e.Jumps == f.jumps
	if f.owned != e.Owned() {
		sliding = e.Jumps == 0 // it came whole, and so counts afresh
	}
	var was []float64
	if f.shown && !f.predicted && sliding {
		was = place()
	}
	f.until, f.owned, f.jumps = e.Until, e.Owned(), e.Jumps
	f.history.Take(e)
	if was != nil {
		f.handover.add(s.floats.Difference(place(), was), frame, maxHandover)
	}
}

func (s *stage) figureOf(e *replica.CopiedEntity) *figure {
	if stays, _ := s.stays(e.ID); len(stays) > 0 && stays[len(stays)-1].since == e.Since {
		return stays[len(stays)-1]
	}
	f := &figure{predicted: s.predicted && e.Owned()}
	if ghosts, at := s.stays(step.Origin(e.Origin).ProvisionalID()); e.Origin != 0 && len(ghosts) > 0 {
		if f = ghosts[0]; f.shown {
			s.confirmed = append(s.confirmed, [2]ID{f.id, e.ID})
		}
		s.figures = slices.Delete(s.figures, at, at+1)
	}
	f.id, f.since = e.ID, e.Since
	s.insert(f)
	s.arrived = append(s.arrived, f)
	return f
}

// admit has the figures that came too late for their moment wait for the next snapshot, so that they do not hang and then jump.
func (s *stage) admit() {
	for _, f := range s.arrived {
		if tick := s.client.drawnTick(); f.since > 0 && tick > float64(f.since) {
			f.waitUntil = tick + s.client.shown.clock.interval + 1
		}
	}
	s.arrived = nil
}

// follow gives the player's figures their states in the prediction, now and before the newest input.
// If the prediction was corrected, or a figure changes hands, it goes on from where it was drawn.
func (s *stage) follow(state, previous step.State, corrected bool) {
	if !s.open || !s.predicted {
		return
	}
	for _, e := range state.In(s.of) {
		if stays, _ := s.stays(e.ID); len(stays) == 0 && step.IsProvisional(e.ID) {
			s.insert(&figure{id: e.ID, owned: true, predicted: true})
		}
	}
	now, before := state.ByID(), previous.ByID()
	for _, f := range s.figures {
		if !f.owned && !f.predicted {
			continue
		}
		handed, jumped := f.owned != f.predicted, f.jumps != f.jumpsSeen
		if handed {
			jumped = f.jumps > 0 // it came whole, and so counts afresh
		}
		var was []float64
		if f.shown && (handed || corrected) && !jumped {
			was = s.course(f)
		}
		if handed && !f.owned && (jumped || !slices.ContainsFunc(f.stride, func(v float64) bool { return v > 0 || v < 0 })) {
			f.notBefore = float64(f.history.Newest()) // the way to its teleport, or to its rest, has already been drawn
		}
		f.predicted, f.jumpsSeen = f.owned, f.jumps
		s.guess(f, now[f.id], before[f.id])
		switch frame := s.client.frame; {
		case was != nil && handed && (f.exists || !f.predicted):
			f.handover.add(s.floats.Difference(s.course(f), was), frame, s.client.handoverTime())
		case was != nil && f.exists:
			f.correction.add(s.floats.Difference(s.course(f), was), frame, 0)
		case jumped:
			f.correction, f.handover = offset{}, offset{}
		}
	}
}

func (s *stage) guess(f *figure, now, before proto.Message) {
	if f.exists = now != nil && f.until == 0; !f.exists {
		return
	}
	if f.guess, f.stride = now, nil; before != nil {
		f.stride = s.floats.Difference(s.floats.Get(before), s.floats.Get(now))
	}
}

// course returns where a figure's floats would be in this frame, without its offsets.
func (s *stage) course(f *figure) []float64 {
	if !f.predicted {
		return s.floats.Get(s.past(f))
	}
	values := s.floats.Get(f.guess)
	addScaled(values, f.stride, -s.client.unplayed())
	return values
}

func (s *stage) past(f *figure) proto.Message {
	return f.history.At(max(s.client.drawnTick(), f.notBefore), s.of.Type, s.floats)
}

// pose returns a copy of a figure for this frame. The newest input is played out over its period, since frames may be shorter.
func (s *stage) pose(f *figure) proto.Message {
	var m proto.Message
	unplayed := 0.0
	if f.predicted && f.guess != nil {
		m, unplayed = proto.Clone(f.guess), max(0, s.client.unplayed())
	} else {
		m = s.past(f)
	}
	correction, handover := f.correction.share(s.client.frame), f.handover.share(s.client.frame)
	if unplayed+correction+handover > 0 {
		values := s.floats.Get(m)
		addScaled(values, f.stride, -unplayed)
		addScaled(values, f.correction.floats, correction)
		addScaled(values, f.handover.floats, handover)
		s.floats.Set(m, values)
	}
	return m
}

// present ends a frame: it tells the game which figures have come and gone. With all, every one goes.
func (s *stage) present(all bool) {
	if len(s.figures) == 0 {
		return
	}
	var calls []func()
	for _, ids := range s.confirmed {
		if told := s.onConfirm; told != nil {
			calls = append(calls, func() { told(ids[0], ids[1]) })
		}
	}
	tick := s.client.drawnTick()
	s.confirmed, s.arrived = nil, nil
	s.figures = slices.DeleteFunc(s.figures, func(f *figure) bool {
		visible, told := !all && f.visible(tick), s.onVanish
		if visible {
			told = s.onAppear
		}
		if visible != f.shown && told != nil {
			id, pose := f.id, s.pose(f)
			calls = append(calls, func() { told(id, pose) })
		}
		f.shown = visible
		return all || !visible && f.over(tick)
	})
	for _, call := range calls {
		call()
	}
}
