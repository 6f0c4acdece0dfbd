// Package typed reads settings as people type them.
package typed

import (
	"errors"
	"strings"
)

// Trim removes what a file or a paste adds to a value.
func Trim(text string) string { return strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")) }

// Bool reads a switch.
func Bool(text string) (bool, error) {
	switch strings.ToLower(Trim(text)) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, errors.New("it must be true or false")
}
