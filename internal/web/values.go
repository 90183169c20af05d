package web

import (
	"encoding/base64"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/packsearch/packsearch"
)

// IsURL reports whether s is an http or https URL with a host.
func IsURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

// IsLink reports whether s is safe to link to.
func IsLink(s string) bool {
	return IsURL(s) || strings.HasPrefix(s, "mailto:") || strings.HasPrefix(s, "tel:")
}

// ParseImage reads a base64 data: URL of a kind of image that browsers show.
func ParseImage(dataURL string) (contentType string, image []byte, ok bool) {
	head, data, _ := strings.Cut(dataURL, ";base64,")
	switch head {
	case "data:image/svg+xml", "data:image/png", "data:image/jpeg", "data:image/gif", "data:image/webp":
		image, err := base64.StdEncoding.DecodeString(data)
		return strings.TrimPrefix(head, "data:"), image, err == nil && len(image) > 0
	}
	return "", nil, false
}

// A Color is 0xRRGGBB.
type Color uint32

// Every colour contrasts with one of these.
const (
	Black Color = 0x000000
	White Color = 0xffffff
)

// ParseColor reads "#rgb" or "#rrggbb".
func ParseColor(s string) (Color, bool) {
	digits, ok := strings.CutPrefix(s, "#")
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	n, err := strconv.ParseUint(digits, 16, 24)
	return Color(n), ok && len(digits) == 6 && err == nil
}

func (c Color) String() string { return fmt.Sprintf("#%06x", uint32(c)) }

// Contrasts reports whether text of one colour on the other has the 4.5:1 of WCAG AA.
func (c Color) Contrasts(other Color) bool {
	a, b := c.luminance()+0.05, other.luminance()+0.05
	return max(a, b)/min(a, b) >= 4.5
}

func (c Color) luminance() (sum float64) {
	for i, weight := range [...]float64{0.0722, 0.7152, 0.2126} {
		if channel := float64(c>>(8*i)&0xff) / 255; channel <= 0.04045 {
			sum += weight * channel / 12.92
		} else {
			sum += weight * math.Pow((channel+0.055)/1.055, 2.4)
		}
	}
	return sum
}

// Mark escapes a text, and puts its highlights between marks. It skips a range that is out of order or cuts a character.
func Mark(s string, highlights []packsearch.Range, opening, closing string, escape func(string) string) string {
	var b strings.Builder
	b.Grow(len(s) + len(highlights)*len(opening+closing))
	at := 0
	for _, h := range highlights {
		if at <= h.Start && h.Start < h.End && h.End <= len(s) && utf8.ValidString(s[h.Start:h.End]) {
			for _, piece := range [...]string{escape(s[at:h.Start]), opening, escape(s[h.Start:h.End]), closing} {
				b.WriteString(piece)
			}
			at = h.End
		}
	}
	b.WriteString(escape(s[at:]))
	return b.String()
}
