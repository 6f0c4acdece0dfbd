package match

import "iter"

// HasLabels reports whether a world has the labels that are wanted. An empty value wants the label to be absent.
func HasLabels(has, wanted map[string]string) bool {
	for name, value := range wanted {
		if has[name] != value {
			return false
		}
	}
	return true
}

// label is a name with its value. Every world has the zero label.
type label struct{ name, value string }

// labelled is a set of worlds, by each label that they have. It keeps no empty group.
type labelled map[label]*ordered

// count adds a world or, with -1, removes it.
func (groups labelled) count(w *World, sign int) {
	groups.countUnder(label{}, w, sign)
	for name, value := range w.GetLabels() {
		if value != "" {
			groups.countUnder(label{name, value}, w, sign)
		}
	}
}

func (groups labelled) countUnder(l label, w *World, sign int) {
	if groups[l] == nil {
		groups[l] = new(ordered)
	}
	if sign > 0 {
		groups[l].Set(w.age, w)
	} else {
		groups[l].Delete(w.age)
	}
	if groups[l].Len() == 0 {
		delete(groups, l)
	}
}

// with returns the worlds that have the labels, oldest first. It looks only among those that have the rarest.
func (groups labelled) with(wanted map[string]string) iter.Seq[*World] {
	return func(yield func(*World) bool) {
		rarest := groups[label{}]
		for name, value := range wanted {
			group := groups[label{name, value}]
			if value != "" && rarest != nil && (group == nil || group.Len() < rarest.Len()) {
				rarest = group
			}
		}
		if rarest == nil {
			return
		}
		for w := range ascend(rarest) {
			if HasLabels(w.GetLabels(), wanted) && !yield(w) {
				return
			}
		}
	}
}
