package text

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScan(t *testing.T) {
	for s, want := range map[string]string{
		"Form DD-214":       "0:form 1:dd 2:214 1:dd214",
		"the U.S. mail":     "0:the 1:us 2:mail",
		"can't e-mail":      "0:cant 1:e 2:mail 1:email",
		"java.util.List":    "0:java 1:util 2:list",
		"v1.10.1 or 1,000":  "0:v 1:1.10 2:1 3:or 4:1000",
		"2-4 and 21-4138":   "0:2 1:4 2:and 3:21 4:4138 3:214138",
		"C++11, a+b":        "0:c++ 1:11 0:c++11 2:a 3:b",
		"one" + Break + "2": "0:one 2:2",
		"申请。护照":             "0:申 1:请 3:护 4:照",
		"Straße ŁÓDŹ":       "0:strasse 1:lodz",
	} {
		tokens, _ := Scan(nil, s, 0)
		var got []string
		for _, token := range tokens {
			got = append(got, fmt.Sprint(token.Position, ":", Fold(token.Text(s))))
		}
		assert.Equal(t, want, strings.Join(got, " "))
	}
}

func TestKey(t *testing.T) {
	assert.Equal(t, "drivers license i 9 credito 护照", Key("  Driver’s LICENSE (I-9): Crédito, 护照!"))
}

func TestStopWordsDependOnTheLanguage(t *testing.T) {
	assert.True(t, StopIn("war").Has(LanguageOf("de-AT")))
	assert.False(t, StopIn("war").Has(LanguageOf("")))
	assert.False(t, StopIn("the").Has(LanguageOf("vi")))
	assert.False(t, StopIn("well").Has(English), "though we'll is one")
}

// tableDistance is the textbook optimal string alignment distance.
func tableDistance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if d[i][j] = max(i, j); i == 0 || j == 0 {
				continue
			}
			if d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1]); a[i-1] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-1][j-1])
			}
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}

func TestDistanceEqualsTheTable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	word := func() (letters []rune) {
		for range random.IntN(7) {
			letters = append(letters, []rune("aabbcñ")[random.IntN(6)])
		}
		return letters
	}
	for range 5000 {
		a, b, limit := word(), word(), random.IntN(3)
		require.Equal(t, min(tableDistance(a, b), limit+1), Distance(string(a), string(b), limit), "%q %q", string(a), string(b))
	}
}
