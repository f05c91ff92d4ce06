package tooltest

import "os"

// BuildEnv returns the settings under which a test builds a program for any platform. It keeps the
// flags in GOFLAGS, so that such builds share Go's cache with the one that made the test.
func BuildEnv(moreFlags string) []string {
	return []string{"CGO_ENABLED=0", "GOFLAGS=" + os.Getenv("GOFLAGS") + " -race=false -trimpath " + moreFlags}
}
