// Package typed reads settings as people type them.
package typed

import (
	"errors"
	"strconv"
	"strings"
	"time"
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

// Duration reads a time such as "1m 30s", or a number of seconds.
func Duration(text string) (time.Duration, error) {
	text = strings.ToLower(Trim(text))
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		return 0, errors.New("it must be a time such as 30s or 2m")
	}
	return d, nil
}

// NotZero refuses a zero, which a Config would take for its default, where whoever typed it meant none or no limit.
func NotZero[T int | time.Duration](read func(string) (T, error)) func(string) (T, error) {
	return func(text string) (T, error) {
		value, err := read(text)
		if err == nil && value == 0 {
			err = errors.New("it must not be 0: give a limit, or leave it out for the default")
		}
		return value, err
	}
}
