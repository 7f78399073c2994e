stories:
  - name: Named and new tables are written, and others ask
    prompt: Sum up the orders in the totals table.
    steps:
      - {tool: read_query, with: {query: SELECT * FROM orders}}
      - {tool: write_query, with: {query: INSERT INTO totals SELECT sum(price) FROM orders}}
      - {tool: create_table, with: {query: CREATE TABLE scratch (n)}}
      - {tool: write_query, with: {query: INSERT INTO scratch VALUES (1)}}
      - {tool: write_query, with: {query: INSERT INTO admins VALUES ('eve')}, gets: ask}
