package post

import "strings"

// The owners of records in the store.
const (
	WorldRecord   = "world"
	ServiceRecord = "service"
)

// RecordName returns the name of an actor's record: "owner/kind/key".
func RecordName(owner string, a Address) string { return owner + "/" + a.String() }

// ParseRecordName is the inverse of [RecordName].
func ParseRecordName(name string) (owner string, a Address) {
	owner, rest, _ := strings.Cut(name, "/")
	a.Kind, a.Key, _ = strings.Cut(rest, "/")
	return owner, a
}
