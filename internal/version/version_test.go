package version

import (
	"runtime/debug"
	"testing"
)

func TestVersionIsSameticksAndNotTheGames(t *testing.T) {
	const game = "mod\texample.com/game\tv3.0.0\t\ndep\tgolang.org/x/sys\tv0.50.0\th1:x\n"
	for text, want := range map[string]string{
		"mod\t" + Module + "\tv1.2.0\th1:x\n":                               "v1.2.0",
		"mod\t" + Module + "\t(devel)\t\n":                                  Unknown,
		game + "dep\t" + Module + "\tv1.1.0\th1:x\n":                        "v1.1.0",
		game + "dep\t" + Module + "\tv0.0.0\n=>\t../sametick\t(devel)\t\n":  Unknown,
		game + "dep\t" + Module + "\tv1.1.0\n=>\texample.com/f\tv1.1.1\t\n": "v1.1.1",
	} {
		info, err := debug.ParseBuildInfo(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := Of(info); got != want {
			t.Errorf("got %s, want %s, from\n%s", got, want, text)
		}
	}
}
