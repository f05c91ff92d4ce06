package fixed_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sametick/sametick/fixed"
)

var decimalSyntax = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)(?:[eE][+-]?(\d+))?$`)

// checkParse holds Parse to math/big, for any text at all.
func checkParse(t *testing.T, text string) {
	got, err := fixed.Parse(text)
	var want fixed.Num
	var wantErr error
	switch parts := decimalSyntax.FindStringSubmatch(strings.TrimSpace(text)); {
	case parts == nil:
		wantErr = strconv.ErrSyntax
	case len(parts[2]) > 4:
		return // too large a power for math/big
	default:
		r, _ := new(big.Rat).SetString(parts[0])
		if n := nearestSteps(r); n.IsInt64() {
			want = fixed.Num(n.Int64())
		} else {
			wantErr = strconv.ErrRange
		}
	}
	if got != want || !errors.Is(err, wantErr) {
		t.Fatalf("Parse(%q) = %v, %v, want %v, %v", text, got, err, want, wantErr)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{
		"0", "-0", "+1", "1.", ".5", "-.5e1", " 2E+3\r\n", "007.250", "1e-11", "0.0000000001e10", "21474836470e-1",
		"2147483647.9999999998", "2147483647.9999999999", "2147483648", "-2147483648", "-2147483648.0000000002", "1e19", "18446744073709551616",
		"", " ", "-", ".", "e5", "1e", "1e+", "--1", "-+1", "1,5", "1 000", "1_000", "1.2.3", "1/3", "0x10", "NaN", "Inf", "5%", "−1", "١", "1e2.5",
	} {
		f.Add(text)
	}
	f.Fuzz(checkParse)
}

func TestParseIsNearest(t *testing.T) {
	random := rand.New(newSource(1))
	for range 5000 {
		text := fmt.Sprintf("%d.%0*de%d", random.Int64()>>random.IntN(64)-5, random.IntN(40), random.Uint64(), random.IntN(50)-35)
		checkParse(t, text)
	}
}

func TestParseTellsATieFromItsNeighbours(t *testing.T) {
	hair, _ := new(big.Rat).SetString("1e-60")
	for seed := range uint64(500) {
		tie := new(big.Rat).Add(big.NewRat(int64(newSource(seed).num()), 1<<32), big.NewRat(1, 1<<33))
		for _, r := range []*big.Rat{tie, new(big.Rat).Sub(tie, hair), new(big.Rat).Add(tie, hair)} {
			checkParse(t, r.FloatString(60))
		}
	}
}

func TestParseTakesAnyLengthAndExponent(t *testing.T) {
	zeros := strings.Repeat("0", 100_000)
	for text, want := range map[string]fixed.Num{
		"0e99999999999999999999999": 0, "1e-99999999999999999999999": 0,
		"0." + zeros + "15e100001": 3 * fixed.Half, "15" + zeros + "e-100001": 3 * fixed.Half,
	} {
		if got, err := fixed.Parse(text); got != want || err != nil {
			t.Errorf("Parse(%.30q) = %v, %v, want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"1e99999999999999999999999", "1" + zeros} {
		if _, err := fixed.Parse(text); !errors.Is(err, strconv.ErrRange) || len(err.Error()) > 200 {
			t.Errorf("Parse(%.30q) gave the error %.300v", text, err)
		}
	}
}

func TestTextAndJSONRoundTrip(t *testing.T) {
	type level struct {
		Spawn  fixed.Vec2
		Labels map[fixed.Num]bool
	}
	forPairs(t, func(t rapid.TB, a, b fixed.Num) {
		if got, err := fixed.Parse(a.String()); got != a || err != nil {
			t.Fatalf("%d steps came back as %d, %v", a, got, err)
		}
		var got level
		text, err := json.Marshal(level{fixed.Vec2{X: a, Y: b}, map[fixed.Num]bool{a: true}})
		if err == nil {
			err = json.Unmarshal(text, &got)
		}
		want := fmt.Sprintf(`{"Spawn":{"X":%v,"Y":%v},"Labels":{"%[1]v":true}}`, a, b)
		if err != nil || string(text) != want || got.Spawn != (fixed.Vec2{X: a, Y: b}) || !got.Labels[a] {
			t.Fatalf("%s came back as %v, %v, and should be %s", text, got, err, want)
		}
	})
}

func TestJSONTakesNumbersStringsAndNull(t *testing.T) {
	const before = 7 * fixed.One
	for text, c := range map[string]struct {
		want fixed.Num
		err  error
	}{
		`2.5e-1`: {fixed.One / 4, nil}, `"-0.5"`: {-fixed.Half, nil}, `null`: {before, nil},
		`true`: {before, strconv.ErrSyntax}, `""`: {before, strconv.ErrSyntax}, `[1]`: {before, strconv.ErrSyntax}, `3e9`: {before, strconv.ErrRange},
	} {
		got := before
		if err := json.Unmarshal([]byte(text), &got); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s gave %v, %v, want %+v", text, got, err, c)
		}
	}
}

func TestNumWorksAsAFlag(t *testing.T) {
	var speed fixed.Num
	flags := flag.NewFlagSet("game", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.TextVar(&speed, "speed", fixed.Half, "")
	if text := flags.Lookup("speed").DefValue; text != "0.5" {
		t.Errorf("the default shows as %s", text)
	}
	if err := flags.Parse([]string{"-speed", "0.1"}); err != nil || speed != fixed.Ratio(1, 10) {
		t.Errorf("0.1 gave %v, %v", speed, err)
	}
}
