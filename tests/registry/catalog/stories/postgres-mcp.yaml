stories:
  - name: A table takes its own rows, and not another's
    prompt: Add a reply to the tickets table.
    steps:
      - {tool: list_objects}
      - {tool: execute_sql, with: {sql: SELECT * FROM tickets}}
      - &reply {tool: execute_sql, with: {sql: INSERT INTO tickets (body) VALUES ('Thanks')}}
      - {tool: explain_query, with: {sql: DELETE FROM tickets, analyze: true}, gets: ask}
      - {tool: analyze_query_indexes, with: {queries: [SELECT * FROM tickets, SELECT * FROM tokens]}}
      - {<<: *reply, gets: ask}
