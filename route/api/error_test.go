package api_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/packsearch/packsearch/route/api"
)

func TestAnErrorNamesNoBackendAddress(t *testing.T) {
	gone := httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	response := httptest.NewRecorder()
	api.NewHandler(api.NewClient(gone.URL, nil), nil).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/api/v1/search?site=a.example&q=x", nil))
	assert.Equal(t, http.StatusServiceUnavailable, response.Code)
	assert.NotContains(t, response.Body.String(), "127.0.0.1")
}
