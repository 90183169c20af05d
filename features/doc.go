// Package features describes what users see, in Gherkin, and tests it through the public API.
package features
