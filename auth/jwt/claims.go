package jwt

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/golang-jwt/jwt/v5"
)

// maxNameLength is as for the name that a client asks for. Some issuers let a player write its own.
const maxNameLength = 64

// address matches an email address or a phone number, which issuers give as the name of a user who has none.
var address = regexp.MustCompile(`[^\s@]@[^\s@]+\.\pL{2}|^\+[\d ()-]{7,}$`)

// claimAt returns a claim, or nil. A dot leads into an object, unless it is part of a claim's name, as in a URL.
func claimAt(claims map[string]any, path string) any {
	if value, ok := claims[path]; ok {
		return value
	}
	for i, c := range path {
		if inner, ok := claims[path[:i]].(map[string]any); ok && c == '.' {
			return claimAt(inner, path[i+1:])
		}
	}
	return nil
}

// publicName returns what other players may be shown of a claim, or "".
func publicName(claims jwt.MapClaims, path string) string {
	text, _ := claimAt(claims, path).(string)
	text = strings.TrimSpace(text)
	if path != "email" && address.MatchString(text) {
		return ""
	}
	name := []rune(text)
	return string(name[:min(len(name), maxNameLength)])
}

func attributes(claims jwt.MapClaims, names []string) map[string]string {
	if len(names) == 0 {
		return nil
	}
	copied := make(map[string]string, len(names))
	for _, name := range names {
		switch value := claimAt(claims, name).(type) {
		case nil:
		case string:
			copied[name] = value
		default:
			text, _ := json.Marshal(value) // it came from JSON
			copied[name] = string(text)
		}
	}
	return copied
}
