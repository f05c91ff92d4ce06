package tracks

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	clean  = "tick,id,x,y\n0,1,-5.55,3\n0,2,1234.5,-0.1\n1,1,-5.49,3.11\n"
	parsed = "[{1 [{0 -555 300} {1 -549 311}]} {2 [{0 123450 -10}]}]"
)

func replaced(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

func inUTF16(t *testing.T, order unicode.Endianness, mark unicode.BOMPolicy) string {
	text, err := unicode.UTF16(order, mark).NewEncoder().String(replaced(",", "\t", "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestFilesAsPeopleSaveThemReadLikeACleanOne(t *testing.T) {
	for name, text := range map[string]string{
		"clean":                clean,
		"byte order mark":      "\uFEFF" + clean,
		"UTF-16":               inUTF16(t, unicode.LittleEndian, unicode.UseBOM),
		"UTF-16, unmarked":     inUTF16(t, unicode.BigEndian, unicode.IgnoreBOM),
		"CR":                   replaced("\n", "\r"),
		"no last newline":      strings.TrimSpace(clean),
		"decimal commas":       replaced(",", ";", ".", ","),
		"quoted commas":        "tick,id,x,y\n0,1,\"-5,55\",3\n0,2,\"1.234,5\",\"-0,1\"\n1,1,\"-5,49\",\"3,11\"",
		"spaces":               replaced(",", "   ", "\n", " \n  "),
		"spaces and commas":    replaced(",", " ", ".", ","),
		"padded quotes":        replaced("tick", `"tick"`, ",1,", `, "1" ,`),
		"trailing separators":  replaced("\n", ",,\n,,,\n\n"),
		"sep line":             "sep=:\n" + replaced(",", ":"),
		"no header":            replaced("tick,id,x,y\n", ""),
		"title, no header":     replaced("tick,id,x,y", "Corridor run 3, 2024"),
		"titles":               "Run 3,,,\nColumns are tick id x and y\nrate,25\n\n" + clean + "End of file\n",
		"comments":             replaced("\n", "\n# it's 5\" wide, 1,2,3\n"),
		"header twice":         replaced("1,1,", "TICK,ID,X,Y\n1,1,"),
		"row of units":         replaced("y\n", "y\nframes,,m,m\n"),
		"header in a comment":  "# id frame x/cm y/cm z/cm\n1 0 -555 300 170\n2 0 123450 -10 170\n1 1 -549 311 170",
		"other columns":        ",Y (m),note,ID,X (m),Tick\n0,3,\"two\nlines\",1,-5.55,0\n1,-0.1,,2,1234.5,0\n2,3.11,5\" tall,1,-5.49,1",
		"unsorted, late ticks": "71,1,-5.49,3.11\n70,2,1234.5,-0.1\n70,1,-5.55,3",
		"floats":               replaced("1,1,-5.49", "1.0,1.0,-5.49e+00"),
		"repeated row":         clean + "0,1,-5.55,3.00\n",
		"typography":           replaced("-5.55", "−５.55", "1234.5", "1\u00A0234.5", "-0.1", "(0.1)"),
		"grouped ticks":        "tick;id;x;y\n999;1;-5,55;3\n999;2;1234,5;-0,1\n1.000;1;-5,490;3,11",
		"finer than 1 cm":      replaced("-5.55", "-5.545", "3.11", "3.1149"),
	} {
		if got, err := read(strings.NewReader(text), MaxRows); err != nil || fmt.Sprint(got) != parsed {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestSpellingsOfAnIDAreOneUnlessTheyShareATick(t *testing.T) {
	got, err := read(strings.NewReader("0,zoë,0,0\n1,zoe\u0308,0,0\n2,ZOË.,0,0\n0,a,0,0\n0,A,1,0"), MaxRows)
	if want := "[{A [{0 100 0}]} {a [{0 0 0}]} {zoë [{0 0 0} {1 0 0} {2 0 0}]}]"; err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAFaultIsNamedWithItsLineAndValue(t *testing.T) {
	for text, want := range map[string]string{
		clean + "2,1,NaN,0":                    `line 5: x is "NaN", which is not a number`,
		clean + "2,1,0,1e999":                  `line 5: y is "1e999", which is over 1000000 m`,
		clean + "2,1,,0":                       `line 5: "2,1,,0" has no x`,
		clean + "2":                            `line 5: "2" has no id`,
		clean + "#N/A,1,0,0":                   `line 5: tick is "#N/A"`,
		clean + "2.5,1,0,0":                    `line 5: tick is "2.5", which is not a whole number`,
		clean + "1e30,1,0,0":                   `line 5: tick is "1e30", which is too large`,
		clean + "9000000000,1,0,0":             `line 5: tick 9000000000 comes after tick 1`,
		clean + "1,1,7,7":                      `line 5: id "1" is at (7.00, 7.00) on tick 1, but line 4`,
		clean + "2,1,3,5,4,2":                  `line 5: "2,1,3,5,4,2" has 6 values for 4 columns`,
		clean + "2,1,\"3,4\n3,1,0,0":           `line 5: "2,1,\"3,4" opens a quote`,
		clean + "2,1,\"1,234\",0":              `line 5: "1,234" could be 1.234 or 1234`,
		clean + strings.Repeat("2,1,0,0\n", 8): `line 12: there are over 10 rows`,
		clean + strings.Repeat("1", 2<<20):     `line 5 is over`,
		"0;1;1.234;0,5":                        `line 1: "1.234" could be`,
		"0,1,NaN,2\n1,1,0,0":                   `line 1: x is "NaN"`,
		"0,1,2,3,4":                            `line 1: "0,1,2,3,4" has 5 values, and no header`,
		"tick,id,x,z\n0,1,2,3":                 `line 1: the header "tick,id,x,z" has no column y`,
		"tick,id,x,y,x\n0,1,2,3,4":             `line 1: two columns are called "x"`,
		"tick,id,x (ft),y (ft)\n0,1,2,3":       `line 1: the column "y (ft)" has an unknown unit`,
		"tick,id,x,y\n":                        `there are no rows`,
		"PK\x03\x04":                           `save it as CSV`,
	} {
		if _, err := read(strings.NewReader(text), 10); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}

func TestAnErrorNamesTheFile(t *testing.T) {
	for _, name := range []string{t.TempDir(), filepath.Join(t.TempDir(), "absent.csv")} {
		if _, err := ReadFile(name); err == nil || !strings.HasPrefix(err.Error(), name+": ") {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzTracksAreInOrderOrRefused(f *testing.F) {
	f.Add(clean)
	f.Add("sep=;\n# id frame x y\n\"a\";1;1.234,5;(2)\n")
	f.Fuzz(func(t *testing.T, text string) {
		all, _ := read(strings.NewReader(text), MaxRows)
		for _, track := range all {
			last := int32(-1)
			for _, p := range track.Points {
				if p.Tick <= last {
					t.Fatalf("tick %d follows %d", p.Tick, last)
				}
				last = p.Tick
			}
		}
	})
}
