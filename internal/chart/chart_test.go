package chart

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
)

// texts parses an SVG strictly, and returns its text.
func texts(t *testing.T, c Chart) (svg string, texts []string) {
	t.Helper()
	var b bytes.Buffer
	if err := WriteSVG(&b, c); err != nil {
		t.Fatal(err)
	}
	svg = b.String()
	for d := xml.NewDecoder(&b); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return svg, texts
		} else if err != nil {
			t.Fatalf("%v in\n%s", err, svg)
		}
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
}

func TestNamesStayText(t *testing.T) {
	const name = `</title><script>"&'`
	charts := []Chart{
		Lines{Title: name, Note: name, X: Axis{name, name}, Y: Axis{name, name}, Series: []Series{{name, []Point{{1, 2}}}}},
		Bars{Title: name, Note: "\x00\x1b\xff\u202e\uffff", Unit: name, Bars: []Bar{{name, 1}}},
		Histogram{Title: name, X: Axis{Unit: name}, Bins: []Bin{{0, 1, 2}}},
	}
	page := Page{Title: name, Subtitle: name}
	page.Add(Heading(name), Paragraph(name), Table{[]string{name}, [][]string{{name}}}, Card{name, name, []string{name}, name})
	for _, c := range charts {
		if _, shown := texts(t, c); !slices.Contains(shown, name) {
			t.Errorf("%T does not show the name: %q", c, shown)
		}
		page.Add(c)
	}
	var b strings.Builder
	if err := page.Write(&b); err != nil {
		t.Fatal(err)
	}
	for _, bad := range []string{"<script", "\x1b", "\xff", "\u202e", "http:", "ZgotmplZ"} {
		if strings.Contains(b.String(), bad) {
			t.Errorf("the page holds %q", bad)
		}
	}
	if grids := strings.Count(b.String(), `class="charts"`); grids != 1 {
		t.Errorf("three charts in a row stand in %d grids", grids)
	}
}

func TestAnyValuesStayInsideTheDrawing(t *testing.T) {
	values := []float64{0, 1, -1, 0.3, 0.1 + 0.2, 1 + 1e-15, 5e-324, 1e-299, 1e18, -9e299, math.MaxFloat64, math.NaN(), math.Inf(1), math.Inf(-1)}
	charts := []Chart{Lines{}, Bars{}, Histogram{}, Lines{Series: []Series{{Name: "none"}}}}
	for _, a := range values {
		for _, b := range values {
			charts = append(charts, Lines{Series: []Series{{Points: []Point{{a, a}, {b, b}}}}},
				Bars{Bars: []Bar{{"a", a}, {"b", b}}}, Histogram{Bins: []Bin{{a, b, a}, {a, b, b}}})
		}
	}
	for _, c := range charts {
		d := c.draw()
		inside := func(x, y float64) bool { return x >= 0 && x <= width && y >= 0 && y <= d.Height }
		if len(d.Labels) > 25 ||
			slices.ContainsFunc(d.Labels, func(l label) bool { return !inside(l.X, l.Y) }) ||
			slices.ContainsFunc(d.Boxes, func(b box) bool { return !inside(b.X, b.Y) || !inside(b.X+b.W, b.Y+b.H) }) ||
			slices.ContainsFunc(d.Paths, func(p path) bool { return strings.ContainsAny(p.D, "NIe") }) {
			t.Errorf("%+v is drawn as %+v", c, d)
		}
	}
}

func TestAMissingValueLeavesAGap(t *testing.T) {
	d := Lines{Series: []Series{{Points: []Point{{0, 1}, {1, 2}, {2, math.NaN()}, {3, 1}, {4, 0}}}}}.draw()
	stroke := d.Paths[slices.IndexFunc(d.Paths, func(p path) bool { return p.Class == lineClass(0) })].D
	if strings.Count(stroke, "M") != 2 || strings.Count(stroke, "L") != 2 {
		t.Errorf("the line is %s", stroke)
	}
}

func TestShapesLieWhereTheirAxesSay(t *testing.T) {
	// tick finds an axis's label. Those of Y are set 4 pixels below their rules.
	tick := func(d *drawing, text string) (x, y float64) {
		l := d.Labels[slices.IndexFunc(d.Labels, func(l label) bool { return l.Text == text })]
		return l.X, tenth(l.Y - 4)
	}
	d := Lines{Series: []Series{{Points: []Point{{1, 20}, {4, 100}}}}}.draw()
	x1, _ := tick(d, "1")
	x2, _ := tick(d, "4")
	_, y1 := tick(d, "20")
	_, y2 := tick(d, "100")
	want := fmt.Sprintf("M%g %gL%g %g", x1, y1, x2, y2)
	if x1 >= x2 || y1 <= y2 || !slices.ContainsFunc(d.Paths, func(p path) bool { return p.D == want }) {
		t.Errorf("no line rises as %s in %+v", want, d.Paths)
	}

	d = Histogram{Bins: []Bin{{1, 2, 20}, {3, 4, 100}}}.draw()
	x1, _ = tick(d, "3")
	_, y1 = tick(d, "100")
	if b := d.Boxes; b[1].X != x1 || b[1].Y != y1 || b[1].H != 5*b[0].H {
		t.Errorf("the columns are %+v", b)
	}

	d = Bars{Unit: "ms", Bars: []Bar{{"a", 10}, {"b", 40}, {"c", math.NaN()}}}.draw()
	if b := d.Boxes; len(b) != 2 || math.Abs(b[1].W-4*b[0].W) > 0.5 || d.Labels[len(d.Labels)-1].Text != "–" {
		t.Errorf("the bars are %+v", d)
	}
}

func TestTicksAreRound(t *testing.T) {
	for want, s := range map[string]scale{
		"0 50 100 150 200":           newScale(0, 200),
		"0 0.05 0.1 0.15 0.2 0.25":   newScale(0, 0.23),
		"-2,000 0 2,000 4,000 6,000": newScale(-1500, 5100),
	} {
		var labels []string
		for _, tick := range s.ticks() {
			labels = append(labels, s.label(tick))
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNumbersHaveThreeDigits(t *testing.T) {
	for v, want := range map[float64]string{0: "0", 0.012345: "0.0123", 16.66: "16.7", 100: "100", -1234567.8: "-1,234,568", math.Inf(1): "–"} {
		if got := Number(v); got != want {
			t.Errorf("%v is %s, want %s", v, got, want)
		}
	}
}
