package wire

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestCodedNumbersAndPlainBitsComeBackInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.OneOf(rapid.Int64(), rapid.Int64Range(-3, 3), rapid.Int64Range(-10000, 10000))).Draw(t, "values")
		e := Encoder{Learn: rapid.Bool().Draw(t, "learn")}
		e.Reset()
		odds := NewOdds()
		for _, v := range values {
			e.Int(&odds, v)
			e.Plain().Bits(uint64(v), 3)
			e.Uint(&odds, uint64(v))
			e.Symbol(&odds, uint(v)%symbols)
		}
		other, all := NewOdds(), slices.Repeat(values, 5)
		e.Ints([]*Odds{&odds, &other}, all)
		d, learnt := NewDecoder(e.Finish()), odds
		d.Learn, odds = e.Learn, NewOdds()
		for i, v := range values {
			if d.Int(&odds) != v || d.Plain.Bits(3) != uint64(v)&7 || d.Uint(&odds) != uint64(v) || d.Symbol(&odds) != uint(v)%symbols {
				t.Fatalf("value %d, %d, came back wrong", i, v)
			}
		}
		other = NewOdds()
		got := make([]int64, len(all))
		if d.Ints([]*Odds{&odds, &other}, got); !slices.Equal(got, all) {
			t.Fatalf("%v came back as %v", all, got)
		}
		if !d.Plain.OK() || odds != learnt {
			t.Fatalf("the decoder failed (%v) or learnt other odds", d.Plain.Err())
		}
	})
}

func TestCodingComesCloseToTheEntropy(t *testing.T) {
	const count = 100_000
	for _, spread := range []float64{0, 0.3, 1.5, 40} {
		random, odds, e := rand.New(rand.NewPCG(1, 2)), NewOdds(), Encoder{Learn: true}
		e.Reset()
		values, counts := make([]int64, count), map[int64]float64{}
		for i := range values {
			values[i] = int64(math.Round(random.NormFloat64() * spread))
			counts[values[i]]++
			e.Int(&odds, values[i])
		}
		entropy := 0.0
		for _, n := range counts {
			entropy -= n / count * math.Log2(n/count)
		}
		message := e.Finish()
		if spent := float64(8*len(message)) / count; spent > entropy*1.02+0.03 {
			t.Errorf("a spread of %v took %.3f bits a number, and its entropy is %.3f", spread, spent, entropy)
		}
		d := NewDecoder(message)
		d.Learn, odds = true, NewOdds()
		for i, v := range values {
			if got := d.Int(&odds); got != v {
				t.Fatalf("number %d of spread %v is %d, and was %d", i, spread, got, v)
			}
		}
	}
}

func FuzzAnyBytesDecodeToSymbols(f *testing.F) {
	f.Add([]byte{})
	f.Add([]byte("\xff\xff\xff\xff\xff\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		d, odds := NewDecoder(data), NewOdds()
		d.Learn = true
		for range 200 {
			if d.Int(&odds); d.Symbol(&odds) >= symbols {
				t.Fatal("a symbol is out of range")
			}
		}
	})
}
