package main

import (
	"regexp"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// "soon PATTERN COMMAND..." repeats a command until its output matches, for processes in the background.
func init() {
	scriptCommands["soon"] = func(script *testscript.TestScript, _ bool, args []string) {
		pattern, deadline := regexp.MustCompile("(?m)"+args[0]), time.Now().Add(time.Minute)
		for tick := time.Tick(50 * time.Millisecond); script.Exec(args[1], args[2:]...) != nil || !pattern.MatchString(script.ReadFile("stdout")); {
			if now := <-tick; now.After(deadline) {
				script.Fatalf("the output never matched %s", args[0])
			}
		}
	}
}
