package overpack

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
)

func TestDomainOf(t *testing.T) {
	d, err := newDomains([]string{"*.fed.us", "TTS.gsa.gov", "intranet"})
	require.NoError(t, err)
	for host, domain := range map[string]string{
		"va.gov": "va.gov", "a.b.va.gov": "va.gov", "www.va.gov:8443": "va.gov", "nova.gov": "nova.gov",
		"alice.github.io": "alice.github.io", "www.bbc.co.uk": "bbc.co.uk",
		"github.io": "", "localhost": "", "localhost:8080": "", "127.0.0.1": "", "10.0.0.1:8080": "", "[::1]": "", "[::1]:8080": "",
		"www.fs.fed.us": "fs.fed.us", "handbook.tts.gsa.gov": "tts.gsa.gov", "18f.gsa.gov": "gsa.gov", "wiki.intranet": "intranet",
	} {
		assert.Equal(t, domain, d.of(host), host)
	}
	_, err = newDomains([]string{"https://va.gov/"})
	assert.ErrorIs(t, err, packsearch.ErrInvalid)
}
