package rating

import (
	"encoding/csv"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

func newcomers(sizes ...int) (teams [][]Rating) {
	for _, size := range sizes {
		teams = append(teams, slices.Repeat([]Rating{New()}, size))
	}
	return teams
}

func near(a, b Rating) bool { return math.Abs(a.Mu-b.Mu) < 1e-8 && math.Abs(a.Sigma-b.Sigma) < 1e-8 }

// The values are those that openskill.js tests itself with.
func TestRatingsMatchTheReference(t *testing.T) {
	for _, c := range []struct {
		sizes []int
		want  []Rating
	}{
		{[]int{1, 1}, []Rating{{27.635231383, 8.065506316}, {22.364768617, 8.065506316}}},
		{[]int{1, 1, 1}, []Rating{{27.868876553, 8.204837031}, {25.717219138, 8.057829748}, {21.413904309, 8.057829748}}},
		{[]int{3, 1, 2}, []Rating{{25.939870822, 8.247641552}, {27.213660205, 8.274321318}, {21.846468973, 8.213058173}}},
	} {
		for i, team := range Rate(newcomers(c.sizes...), []int{1, 2, 3}[:len(c.sizes)], 0) {
			if len(team) != c.sizes[i] || slices.ContainsFunc(team, func(r Rating) bool { return !near(r, c.want[i]) }) {
				t.Errorf("teams of %v: team %d has %v, want %v", c.sizes, i, team, c.want[i])
			}
		}
	}
}

func TestANewcomerScoresNothing(t *testing.T) {
	if score := New().Score(); math.Abs(score) > 1e-12 {
		t.Errorf("the score is %v", score)
	}
}

func TestATieMovesOnlyUnequalPlayers(t *testing.T) {
	if got := Rate(newcomers(1, 1), []int{1, 1}, 0); !near(got[0][0], Rating{25, 8.065506316}) || got[0][0] != got[1][0] {
		t.Errorf("equals became %v", got)
	}
	if got := Rate([][]Rating{{{30, 4}}, {{20, 4}}}, []int{1, 1}, 0); got[0][0].Mu >= 30 || got[1][0].Mu <= 20 {
		t.Errorf("30 and 20 became %v", got)
	}
}

func TestOnlyTheOrderOfRanksCounts(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		teams := make([][]Rating, 2+random.IntN(6))
		ranks, reversed := make([]int, len(teams)), make([]int, len(teams))
		for i := range teams {
			for range 1 + random.IntN(4) {
				teams[i] = append(teams[i], Rating{50 * random.Float64(), 1 + 7*random.Float64()})
			}
			ranks[i] = random.IntN(4)
			reversed[len(teams)-1-i] = 10*ranks[i] - 15
		}
		first := Rate(teams, ranks, Tau)
		slices.Reverse(teams)
		second := Rate(teams, reversed, Tau)
		slices.Reverse(second)
		for i := range first {
			if !slices.EqualFunc(first[i], second[i], near) {
				t.Fatalf("seed %d: team %d has %v or %v", seed, i, first[i], second[i])
			}
		}
	}
}

func TestTeamsThatTookNoPartChangeNothing(t *testing.T) {
	want := Rate(newcomers(1, 1), []int{1, 2}, Tau)
	if got := Rate(newcomers(1, 0, 1, 1), []int{1, 1, 2}, Tau); got[0][0] != want[0][0] || got[2][0] != want[1][0] || got[3][0] != New() {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := Rate(newcomers(1, 0), []int{1, 2}, Tau); got[0][0] != New() {
		t.Errorf("a win over nobody gave %v", got)
	}
}

func TestExtremeRatingsStayFinite(t *testing.T) {
	for _, team := range Rate([][]Rating{{{-1e6, 0}}, {{1e6, 1}}, {{0, 100}}}, []int{1, 2, 3}, 0) {
		if score := team[0].Score(); math.IsNaN(score) || math.IsInf(score, 0) {
			t.Errorf("got %v", team)
		}
	}
}

func TestRatingsPickFootballWinners(t *testing.T) {
	data := os.Getenv("SAMETICK_DATA")
	if data == "" {
		t.Skip("SAMETICK_DATA does not name the folder that holds ratings/football.csv")
	}
	file, err := os.Open(filepath.Join(data, "ratings", "football.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	ratings := map[string]Rating{}
	var right, decided int
	for _, row := range rows[1:] {
		var teams [][]Rating
		var ranks []int
		for i, name := range row[1:3] {
			if _, known := ratings[name]; !known {
				ratings[name] = New()
			}
			goals, err := strconv.Atoi(row[3+i])
			if err != nil {
				t.Fatal(err)
			}
			teams, ranks = append(teams, []Rating{ratings[name]}), append(ranks, -goals)
		}
		if row[0] >= "2000" && ranks[0] != ranks[1] {
			decided++
			if (teams[0][0].Mu > teams[1][0].Mu) == (ranks[0] < ranks[1]) {
				right++
			}
		}
		rated := Rate(teams, ranks, Tau)
		ratings[row[1]], ratings[row[2]] = rated[0][0], rated[1][0]
	}
	share := 100 * float64(right) / float64(decided)
	t.Logf("picked %.2f%% of %d winners", share, decided)
	if decided != 19_530 || share < 74.4 {
		t.Error("want at least 74.4% of 19530")
	}
}
