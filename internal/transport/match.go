package transport

import (
	"fmt"
	"strings"
)

// MaxMatchName is the most bytes in the name of a match.
const MaxMatchName = 64

// CheckMatchName reports a name that cannot stand in an invite or a URL as it is.
func CheckMatchName(name string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	if name == "" || len(name) > MaxMatchName || strings.Trim(name, allowed) != "" {
		return fmt.Errorf("%q cannot name a match; use 1 to %d ASCII letters, digits, hyphens and underscores", name, MaxMatchName)
	}
	return nil
}
