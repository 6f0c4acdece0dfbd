package mesh

import (
	"crypto/rand"
	"encoding/base64"
)

// ResumeToken returns a random token that every node can tell was made for a player.
func (t *Tickets) ResumeToken(player string) string {
	nonce := make([]byte, t.seal.NonceSize())
	_, _ = rand.Read(nonce) // it never fails
	return base64.RawURLEncoding.EncodeToString(t.seal.Seal(nonce, nonce, nil, tokenSubject(player)))
}

// Made reports whether a token comes from [Tickets.ResumeToken]. Only the player's session knows whether it is still good.
func (t *Tickets) Made(token, player string) bool {
	sealed, err := base64.RawURLEncoding.DecodeString(token)
	size := t.seal.NonceSize()
	if err != nil || len(sealed) < size {
		return false
	}
	_, err = t.seal.Open(nil, sealed[:size], sealed[size:], tokenSubject(player))
	return err == nil
}

// tokenSubject is never empty, as a ticket's is, so neither passes for the other.
func tokenSubject(player string) []byte { return []byte("resume " + player) }
