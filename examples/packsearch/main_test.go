package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// scriptCommands holds the commands that other test files add to the scripts, by name.
var scriptCommands = map[string]func(script *testscript.TestScript, negated bool, args []string){}

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"packsearch": main})
}

// TestScripts runs testdata/*.txtar, in which "exec packsearch" is this command.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", RequireExplicitExec: true, Cmds: scriptCommands})
}
