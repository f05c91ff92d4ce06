package fixed

import (
	"errors"
	"strconv"
	"strings"
)

// Parse returns the Num nearest to a decimal such as "-1.5", ".25" or "2e-3", with
// ties away from zero. Every digit counts, and space around the number is ignored.
// It reads back exactly what [Num.String] writes. An error matches
// [strconv.ErrSyntax], or [strconv.ErrRange] if the number does not fit.
func Parse(text string) (Num, error) {
	rest, negative := cutSign(strings.TrimSpace(text))
	whole, rest := cutDigits(rest)
	fraction := ""
	if strings.HasPrefix(rest, ".") {
		fraction, rest = cutDigits(rest[1:])
	}
	exponent, ok := parseExponent(rest)
	if !ok || whole == "" && fraction == "" {
		return 0, &parseError{text, strconv.ErrSyntax}
	}
	steps, ok := decimal{whole, fraction, exponent}.steps()
	// Go's operators can make the lowest int64, so its text must read back too.
	if !ok || steps > 1<<63 || steps == 1<<63 && !negative {
		return 0, &parseError{text, strconv.ErrRange}
	}
	return negateIf(negative, Num(steps)), nil
}

// UnmarshalText reads what [Parse] does. An error leaves a as it was.
func (a *Num) UnmarshalText(text []byte) error {
	parsed, err := Parse(string(text))
	if err == nil {
		*a = parsed
	}
	return err
}

// UnmarshalJSON reads a JSON number, or a string that holds one, without passing
// it through a float. An error or null leaves a as it was.
func (a *Num) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	if last := len(text) - 1; last > 0 && text[0] == '"' && text[last] == '"' {
		text = text[1:last]
	}
	return a.UnmarshalText(text)
}

// decimal is the number whole.fraction × 10^exponent.
type decimal struct {
	whole, fraction string
	exponent        int64
}

// digit returns the digit that weighs 10^place.
func (d decimal) digit(place int64) uint64 {
	switch i := d.exponent - place - 1; {
	case i < 0 && -i <= int64(len(d.whole)):
		return uint64(d.whole[int64(len(d.whole))+i] - '0')
	case i >= 0 && i < int64(len(d.fraction)):
		return uint64(d.fraction[i] - '0')
	}
	return 0
}

// steps rounds d to a count of steps, unless its whole part is above 2³¹.
func (d decimal) steps() (uint64, bool) {
	if strings.Trim(d.whole, "0") == "" && strings.Trim(d.fraction, "0") == "" {
		return 0, true // which spares counting down from a huge exponent
	}
	var whole, halfSteps uint64
	for place := int64(len(d.whole)) + d.exponent - 1; place >= 0; place-- {
		if whole = whole*10 + d.digit(place); whole > 1<<31 {
			return 0, false
		}
	}
	// A multiple of half a step has at most 33 decimals, so later ones cannot
	// carry the number across one.
	for place := int64(-33); place < 0; place++ {
		halfSteps = (d.digit(place)<<33 + halfSteps) / 10
	}
	return whole<<32 + (halfSteps+1)/2, true
}

// parseExponent reads "" or the likes of "e-3". It stops counting at a size that
// no run of digits could make up for.
func parseExponent(text string) (exponent int64, ok bool) {
	if text == "" {
		return 0, true
	}
	rest, negative := cutSign(text[1:])
	digits, rest := cutDigits(rest)
	for i := range len(digits) {
		exponent = min(exponent*10+int64(digits[i]-'0'), 1<<48)
	}
	if negative {
		exponent = -exponent
	}
	return exponent, (text[0] == 'e' || text[0] == 'E') && digits != "" && rest == ""
}

func cutSign(text string) (rest string, negative bool) {
	if rest, negative = strings.CutPrefix(text, "-"); negative {
		return rest, true
	}
	return strings.TrimPrefix(text, "+"), false
}

func cutDigits(text string) (digits, rest string) {
	n := 0
	for n < len(text) && '0' <= text[n] && text[n] <= '9' {
		n++
	}
	return text[:n], text[n:]
}

type parseError struct {
	text  string
	cause error
}

func (e *parseError) Unwrap() error { return e.cause }

func (e *parseError) Error() string {
	const longest = 40
	quoted := strconv.Quote(e.text[:min(len(e.text), longest)])
	if len(e.text) > longest {
		quoted += "…"
	}
	if errors.Is(e.cause, strconv.ErrRange) {
		return "fixed: " + quoted + " is out of range; a number must lie between -2147483648 and 2147483648"
	}
	return "fixed: " + quoted + " is not a number; write it like -1234.5 or 2e-3"
}
