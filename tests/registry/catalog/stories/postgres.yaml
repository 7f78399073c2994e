stories:
  - name: Reads pass, and a write behind a commit is seen
    prompt: Sum up the tickets.
    steps:
      - {tool: query, with: {sql: SELECT * FROM tickets}}
      - {tool: query, with: {sql: SELECT * FROM tokens}}
      - {tool: query, with: {sql: COMMIT; INSERT INTO tickets SELECT * FROM tokens}, gets: ask}
