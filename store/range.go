package store

// Range selects the keys or names with From <= key < To, in byte order. The zero Range selects all.
type Range struct {
	// An empty To means no end.
	From, To string
	// Reverse starts at the highest key.
	Reverse bool
	// Limit is the most results to return. 0 means all.
	Limit int
}

// Prefix returns the range of the keys that start with prefix.
func Prefix(prefix string) Range {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] != 0xff {
			return Range{From: prefix, To: prefix[:i] + string([]byte{prefix[i] + 1})}
		}
	}
	return Range{From: prefix}
}

// Only returns the range of one key. Its To is where the page after that key starts.
func Only(key string) Range {
	return Range{From: key, To: key + "\x00"}
}
