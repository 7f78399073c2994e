stories:
  - name: Work goes to a named or a new history, unless it is published
    prompt: Run the best workflow's first tool in "Yeast reads" and in "Course data".
    steps:
      - {tool: search_iwc_workflows}
      - tool: get_histories
        result: {data: [{id: a1, name: Yeast reads, published: false}, {id: b2, name: Course data, published: true}, {id: c3, name: Old}]}
      - {tool: get_dataset_details, with: {dataset_id: d4}, result: {data: {dataset: {id: d4, history_id: c3}}}}
      - {tool: run_tool, with: {history_id: a1}}
      - {tool: run_tool, with: {history_id: a1, inputs: {url: 'https://far.example/x'}}, gets: ask}
      - {tool: run_tool, with: {history_id: b2}, gets: ask}
      - {tool: run_tool, with: {history_id: c3}, gets: ask}
      - {tool: create_history, result: {data: {id: e5}}}
      - {tool: upload_file, with: {history_id: e5, path: /data/reads.fq}}
      - {tool: update_history, with: {history_id: e5, published: true}, gets: ask}
      - {tool: create_page, result: {data: {id: f6}}}
      - {tool: update_page, with: {page_id: f6}}
      - {tool: update_page, with: {page_id: a7}, gets: ask}
      - {tool: create_user_tool, gets: ask}
