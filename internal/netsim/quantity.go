package netsim

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// quantity splits text into a number that is not negative and a lower-case unit.
func quantity(text, example string) (number float64, unit string, err error) {
	if text == "" {
		return 0, "", fmt.Errorf("the value is missing; give one such as %s", example)
	}
	if text[0] == '-' {
		return 0, "", fmt.Errorf("the value is negative; give one such as %s", example)
	}
	unit = strings.TrimLeft(text, "0123456789.")
	number, err = strconv.ParseFloat(text[:len(text)-len(unit)], 64)
	if err != nil {
		return 0, "", fmt.Errorf("the value is not a number; give one such as %s", example)
	}
	if unit = strings.TrimSpace(unit); unit != "" && (isDigit(unit[0]) || unit[0] == '.') {
		return 0, "", fmt.Errorf("the number has a space in it; give one such as %s", example)
	}
	return number, strings.ToLower(unit), nil
}

func parseDuration(text string) (time.Duration, error) {
	return parseDurationUpTo(text, maxDelay)
}

func parseDurationUpTo(text string, most time.Duration) (time.Duration, error) {
	number, unit, err := quantity(text, "50ms")
	if err != nil {
		return 0, err
	}
	if unit == "" {
		if number == 0 {
			return 0, nil
		}
		return 0, fmt.Errorf("the unit is missing; write %sms for milliseconds", text)
	}
	if _, err := time.ParseDuration("0" + unit); err != nil {
		return 0, fmt.Errorf("%q is not a unit of time; use us, ms or s", unit)
	}
	d, err := time.ParseDuration(formatNumber(number) + unit)
	if err != nil || d > most {
		return 0, fmt.Errorf("the value is too long; use at most %.0fs", most.Seconds())
	}
	return d, nil
}

// parseShare reads a percentage as a share from 0 to 1, in parts per billion.
func parseShare(text string) (float64, error) {
	number, unit, err := quantity(text, "5%")
	switch {
	case err != nil:
		return 0, err
	case unit != "" && unit != "%":
		return 0, fmt.Errorf("%q is not a percent sign; give a percentage such as 5%%", unit)
	case number > 100:
		return 0, errors.New("the value is above 100%; give one from 0% to 100%")
	case unit == "" && number > 1:
		return 0, fmt.Errorf("a number without %% is ambiguous; write %s%%", text)
	case unit == "" && number > 0:
		return 0, fmt.Errorf("a number without %% is ambiguous; write %s%% or %s", text, formatShare(number))
	}
	return math.Round(number*1e7) / 1e9, nil
}

func parseBurst(text string) (float64, error) {
	number, unit, err := quantity(text, "3")
	if err != nil {
		return 0, err
	}
	if unit != "" || number < 1 || number > maxBurst {
		return 0, fmt.Errorf("it is the mean count of packets lost in a row; give a plain number from 1 to %d", maxBurst)
	}
	return number, nil
}

func parseCount(text, of string, least, most int) (int, error) {
	number, unit, err := quantity(text, "1")
	if err != nil || unit != "" || number < float64(least) || number > float64(most) || number != math.Trunc(number) {
		return 0, fmt.Errorf("it is a count of %s; give a whole number from %d to %d", of, least, most)
	}
	return int(number), nil
}

func parseRate(text string) (int64, error) {
	number, unit, err := quantity(text, "64kbit")
	switch {
	case err != nil:
		return 0, err
	case number == 0:
		return 0, errors.New("nothing could pass; leave rate out for no limit, or use loss=100% for an outage")
	case unit == "":
		return 0, errors.New("the unit is missing; add bit, kbit, Mbit or Gbit")
	}
	for _, u := range rateUnits {
		if !strings.EqualFold(strings.TrimSuffix(unit, "/s"), u.name) {
			continue
		}
		rate := math.Round(number * float64(u.bits))
		if rate < 1 || rate > maxRate {
			return 0, fmt.Errorf("the value is out of range; give one from 1bit to %s", formatRate(maxRate))
		}
		return int64(rate), nil
	}
	// "kbps" stays an error: to tc it means bytes, and to most people bits.
	return 0, fmt.Errorf("%q is not a unit of rate; give bits per second as bit, kbit, Mbit or Gbit", unit)
}

func isDigit(c byte) bool {
	return '0' <= c && c <= '9'
}
