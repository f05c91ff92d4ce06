// Package chart writes reports as one HTML page that needs no script and no
// other file, and charts as lone SVGs. Every string that it is given is shown
// as text, never as markup.
package chart

import (
	"embed"
	"html/template"
	"io"
	"strings"
	"unicode"
)

//go:embed page.tmpl
var files embed.FS

func templates() (*template.Template, error) {
	return template.New("").Funcs(template.FuncMap{"text": printable}).ParseFS(files, "page.tmpl")
}

// A Page is a report. Charts that follow one another stand side by side, as do cards.
type Page struct {
	Title    string
	Subtitle string
	Blocks   []Block
}

// A Block is a Heading, Paragraph, Table, Card or Chart.
type Block interface{ addTo(*section) }

// A Heading starts a part of the page.
type Heading string

// A Paragraph is running text.
type Paragraph string

// A Card is a box for a verdict, a warning or a headline figure.
type Card struct {
	Title string
	Text  string
	Notes []string // a list under the text
	Tone  Tone
}

// A Tone colours a Card. Its text should say the same, for those who cannot tell colours apart.
type Tone string

// The zero Tone is neutral.
const (
	Good Tone = "good"
	Fair Tone = "fair"
	Bad  Tone = "bad"
)

// A section is a Block as the template takes it, or a run of cards or charts.
type section struct {
	Heading   string
	Paragraph string
	Table     *grid
	Cards     []Card
	Drawings  []*drawing
}

func (h Heading) addTo(s *section)   { s.Heading = string(h) }
func (p Paragraph) addTo(s *section) { s.Paragraph = string(p) }
func (c Card) addTo(s *section)      { s.Cards = []Card{c} }

// Add appends blocks to the page.
func (p *Page) Add(blocks ...Block) { p.Blocks = append(p.Blocks, blocks...) }

// Write writes the page as HTML.
func (p *Page) Write(w io.Writer) error {
	var sections []section
	for _, b := range p.Blocks {
		var s section
		b.addTo(&s)
		switch last := len(sections) - 1; {
		case last >= 0 && s.Cards != nil && sections[last].Cards != nil:
			sections[last].Cards = append(sections[last].Cards, s.Cards...)
		case last >= 0 && s.Drawings != nil && sections[last].Drawings != nil:
			sections[last].Drawings = append(sections[last].Drawings, s.Drawings...)
		default:
			sections = append(sections, s)
		}
	}
	t, err := templates()
	if err != nil {
		return err
	}
	return t.ExecuteTemplate(w, "page", struct {
		*Page
		Sections []section
	}{p, sections})
}

// WriteSVG writes one chart as an SVG file.
func WriteSVG(w io.Writer, c Chart) error {
	t, err := templates()
	if err != nil {
		return err
	}
	d := c.draw()
	d.Lone = true
	return t.ExecuteTemplate(w, "drawing", d)
}

// printable replaces what XML forbids, and what would reverse the text around it.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r == 0xfffe, r == 0xffff:
			return unicode.ReplacementChar
		}
		return r
	}, s)
}
