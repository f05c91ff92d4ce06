package sametick

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// nameOf gives a constant's name, or for a number that is none, its kind and the number.
func nameOf[N ~uint8](n N, kind string, names ...string) string {
	if int(n) >= len(names) {
		return kind + " " + strconv.Itoa(int(n))
	}
	return names[n]
}

// parseName is the inverse of nameOf, and forgives case and space. It leaves n alone on an error.
func parseName[N ~uint8](n *N, text []byte, kind string, names ...string) error {
	i := slices.Index(names, strings.ToLower(strings.TrimSpace(string(text))))
	if i < 0 {
		return fmt.Errorf("unknown %s %q; use one of %s", kind, text, strings.TrimPrefix(strings.Join(names, ", "), ", "))
	}
	*n = N(i)
	return nil
}
