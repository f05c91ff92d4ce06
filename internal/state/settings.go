package state

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Settings are the key and value pairs that a match was started with.
type Settings struct {
	Values map[string]string

	asked []string
	err   error
}

// Get returns a setting's text, and notes that the game knows the key.
func (s *Settings) Get(key string) (string, bool) {
	s.asked = append(s.asked, key)
	value, ok := s.Values[key]
	return value, ok
}

// Reject notes that a setting's text is not what the game wants.
func (s *Settings) Reject(key, want string) {
	s.err = cmp.Or(s.err, fmt.Errorf("the setting %s=%q is not %s", key, s.Values[key], want))
}

// Err reports the first rejected setting, or else one that the game never asked for.
func (s *Settings) Err() error {
	if s.err != nil {
		return s.err
	}
	for _, key := range slices.Sorted(maps.Keys(s.Values)) {
		if slices.Contains(s.asked, key) {
			continue
		}
		if len(s.asked) == 0 {
			return fmt.Errorf("unknown setting %q; this game has none", key)
		}
		slices.Sort(s.asked)
		return fmt.Errorf("unknown setting %q; this game has %s", key, strings.Join(slices.Compact(s.asked), ", "))
	}
	return nil
}
