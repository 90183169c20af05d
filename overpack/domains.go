package overpack

import (
	"fmt"
	"strings"

	"github.com/packsearch/packsearch/internal/address"
)

// domains holds the overrides of the public suffix list, in canonical form.
type domains map[string]bool

func newDomains(overrides []string) (domains, error) {
	d := domains{}
	for _, override := range overrides {
		name, wild := strings.CutPrefix(override, "*.")
		name, err := address.Host(name)
		if err != nil {
			return nil, fmt.Errorf("the domain %q: %w", override, err)
		}
		if wild {
			name = "*." + name
		}
		d[name] = true
	}
	return d, nil
}

// of returns a host's domain. An IP address, a single label and a public suffix have none.
func (d domains) of(host string) string {
	return address.Domain(host, func(name string) bool {
		_, parent, _ := strings.Cut(name, ".")
		return d[name] || d["*."+parent]
	})
}
