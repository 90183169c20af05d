#!/bin/sh
# write-bucket.sh FOLDER writes a small bucket with the packsearch on the PATH. Its content is invented.
# The first version wrote v1 with it. Never write v1 again: a new format adds a folder.
set -eu
test ! -e "$1"
export PACKSEARCH_BUCKET="$1"

packsearch add - <<'END'
{"url": "https://a.example/", "title": "Harbor office", "content": "Ferries leave every hour.", "tags": ["Travel"], "changed": "2024-03-09"}
{"url": "https://a.example/permits", "title": "Permits", "sections": [{"heading": "Moorings", "anchor": "moor", "content": "Send form HF-12 to renew a mooring."}], "fields": {"audience": ["Boaters"]}}
{"url": "https://a.example/draft", "title": "Draft ferry fares"}
{"url": "https://es.a.example/horarios.pdf", "title": "Horarios", "content": "Las embarcaciones salen del muelle.", "language": "es", "type": "pdf"}
{"url": "https://w.b.example/", "title": "Island museum", "content": "Take the ferry. 博物館は毎日開いています。"}
END
# Enough pages for bitmaps and marks in the postings.
for day in $(seq 20); do
	echo "{\"url\": \"https://w.b.example/tides/$day\", \"title\": \"Tides\", \"content\": \"High water on day $day of spring.\"}"
done | packsearch add -
packsearch site a.example /dev/stdin <<'END'
name: Harbor Office
hidden: [a.example/draft]
synonyms: [[ferry, launch]]
END
packsearch site g /dev/stdin <<'END'
members: [es.a.example, b.example]
END
packsearch facet --name trips --kind port=port --kind boat=boat:name --weight riders - <<'END'
port,boat,name,riders
North,1,Puffin,30
North,2,Tern,5
South,1,Puffin,12
END
packsearch pack
