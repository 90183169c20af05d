package cluster

// A server's endpoints for routers. Each needs its report's token in [TokenHeader].
const (
	// ReportPath answers GET with the [Report], or 304 if its "version" is the one given. With "changed",
	// the router has news from the bucket. "age" is the time since the router last looked for any.
	ReportPath = "/cluster/v1/report"
	// AskPath answers POST for the part that "pack" and "part" name. The bodies are a
	// query.Request and a query.Reply in encoding/gob.
	AskPath = "/cluster/v1/ask"
)

const (
	// TokenHeader carries [Report.Token].
	TokenHeader = "Packsearch-Token"
	// PackHeader names the series of packs to answer from, in a request to the API that has the token.
	// The router has then resolved the site, and the server need not be as far on in the bucket.
	PackHeader = "Packsearch-Pack"
)

// The largest bodies that servers and routers read from each other.
const (
	MaxRequestBytes = 16 << 20
	MaxReplyBytes   = 256 << 20
)
