# Model-labelled.
# A search is a read whose links may be followed. The other tools request addresses that the agent chose.
version: 1
title: Tavily
labelled_by: model
packages: [tavily-mcp]
versions: [0.2.22]
reported_names: [tavily-mcp]
config:
  command: npx
  args: [-y, tavily-mcp@0.2.22]
  env:
    TAVILY_API_KEY: '${TAVILY_API_KEY}'
tools:
  - name: tavily_search
    labels: [untrusted]
    vouches: links
    targets: {url: []}
  - name: tavily_extract
    labels: [untrusted, fetches]
    destinations: ['urls[]']
    targets: {url: ['urls[]']}
    places: {writes: []}
  - name: tavily_crawl
    labels: [untrusted, fetches]
    destinations: [url]
    targets: {url: [url]}
    places: {writes: []}
  - name: tavily_map
    labels: [untrusted, fetches]
    destinations: [url]
    targets: {url: [url]}
    places: {writes: []}
  - name: tavily_research
    labels: [untrusted, fetches]
    places: {writes: []}

fingerprints:
  tavily_search: sha256:786d0494a1cb9e25e35fab9ce30dbecb07a28ab14b13ecf8556b08f32537abb5
  tavily_extract: sha256:8f19381f36747254bd2336fc650f44bbe8622fea53f7b8918f7462b9665e1169
  tavily_crawl: sha256:a6822791659c3b3088638a00c68091bc5f0a6093da997912c94576833d0b5011
  tavily_map: sha256:f307a14f42a7749901f07481581069156f9b84b4b64bf48e91ed94a369caa065
  tavily_research: sha256:d1fe3b64ea8cba6e8ff14fc9197d79acb7e04e0b88be5c36339e47cf9b2128d1
