package chart

import "strings"

// A Table has a row of titles. Columns of figures are set flush right.
type Table struct {
	Columns []string
	Rows    [][]string
}

type grid struct {
	Titles []cell
	Rows   [][]cell
}

type cell struct {
	Text   string
	Figure bool
}

func (t Table) addTo(s *section) {
	words := map[int]bool{0: true} // the columns that are not figures
	for _, row := range t.Rows {
		for i, text := range row {
			words[i] = words[i] || text != "" && strings.IndexAny(text, "0123456789-+<>–") != 0
		}
	}
	cells := func(row []string) (cells []cell) {
		for i, text := range row {
			cells = append(cells, cell{text, !words[i]})
		}
		return cells
	}
	s.Table = &grid{Titles: cells(t.Columns)}
	for _, row := range t.Rows {
		s.Table.Rows = append(s.Table.Rows, cells(row))
	}
}
