package swarm

// rewinds follows a bot's tick, to find the furthest that its world has gone back.
type rewinds struct {
	furthest uint64
	world    string
	tick     uint64 // the last seen in that world
	// unsure is the latest reading. It may be of a world that Update has yet to announce.
	unsure uint64
}

// enter notes the key of a world that the bot gets a view of. Another than before has started from nothing.
func (r *rewinds) enter(key string) {
	if key != r.world {
		*r = rewinds{furthest: max(r.furthest, r.tick), world: key}
	}
}

// read takes the client's tick before each Update. It is zero between two views.
func (r *rewinds) read(tick uint64) {
	if r.unsure > 0 {
		r.furthest, r.tick = max(r.furthest, r.tick-min(r.tick, r.unsure)), r.unsure
	}
	r.unsure = tick
}
