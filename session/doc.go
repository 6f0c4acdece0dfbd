// Package session holds the terms that both ends of a client's session share:
// who the player is, the limits that the session keeps to, and why it ended.
package session
