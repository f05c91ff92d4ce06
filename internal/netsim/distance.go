package netsim

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
)

const (
	lightSpeed = 299_792_458        // metres a second
	fibreSpeed = lightSpeed / 1.468 // the group index of single-mode fibre
	maxMetres  = 1e9
)

// span is a distance through a medium. The zero value is no way at all, in fibre.
type span struct{ metres, speed float64 }

func (s span) delay() time.Duration {
	return time.Duration(math.Round(s.metres/cmp.Or(s.speed, fibreSpeed)*1e6)) * time.Microsecond
}

func parseDistance(text string) (metres float64, err error) {
	number, unit, err := quantity(text, "4263km")
	switch {
	case err != nil:
		return 0, err
	case unit == "km":
		number *= 1000
	case unit == "mi":
		number *= 1609.344
	case unit != "m" && (unit != "" || number != 0):
		return 0, errors.New("the unit is missing or unknown; use m, km or mi")
	}
	if number > maxMetres {
		return 0, fmt.Errorf("the value is too far; use at most %.0fkm", maxMetres/1000)
	}
	return number, nil
}

func parseMedium(text string) (speed float64, err error) {
	switch strings.ToLower(text) {
	case "fibre", "fiber":
		return fibreSpeed, nil
	case "vacuum":
		return lightSpeed, nil
	}
	return 0, errors.New("the medium is unknown; use fibre, or vacuum for the speed of light")
}
