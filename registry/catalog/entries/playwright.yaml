# Model-labelled.
# Pages are untrusted. A click or a keystroke goes to the site of the current page, which a result gives under "Page"
# whenever it has changed. Where a page's own text can come before that section, a result can only confirm the site.
# If the browser is signed in to anything, give the profile assume: [private].
version: 1
title: Playwright
labelled_by: model
packages: ['@playwright/mcp']
versions: [0.0.86]
reported_names: [Playwright]
config:
  command: npx
  args: [-y, '@playwright/mcp@0.0.86', --headless]
tools:
  - name: browser_close
    labels: [writes]
    reach: self
    destructive: []
  - name: browser_resize
    labels: [writes]
    reach: self
    destructive: []
    places:
      shows: &stays [&same_page {kind: site, role: stays, id: url, pattern: '(?m)^- Page URL: (?P<url>.*)$'}]
  - name: browser_console_messages
    labels: [untrusted]
    reach: self
    targets: {path: [filename]}
    overrides:
      - when:
          filename: {list: runs_later}
        labels: [untrusted, privileged]
        reach: parties
      - when:
          filename: '*'
        labels: [untrusted, writes]
    places: &looks {reads: &page [{kind: site, current: true}], shows: *stays}
  - name: browser_handle_dialog
    labels: [untrusted, writes]
    destructive: []
    places: &acts
      writes: *page
      shows: &moves
        - kind: site
          role: current
          id: url
          pattern: '(?m)\A(?:### Ran Playwright code\n```\w*\n(?:[^`#\n].*\n)*```\n)?(?:### Open tabs\n(?:- .*\n)*)?### Page\n- Page URL: (?P<url>.*)$|^### Page$'
  - name: browser_emulate_media
    labels: [writes]
    reach: self
    destructive: []
    places: *looks
  - name: browser_evaluate
    labels: [private, untrusted, writes]
    targets: {path: [filename]}
    destructive: []
    # A script can send anything anywhere, so it writes to no known place.
    places: *looks
  - name: browser_file_upload
    labels: [private, untrusted, writes]
    targets: {path: ['paths[]']}
    overrides:
      - when:
          paths[]: {list: key_files}
        labels: [secret, untrusted, writes]
    destructive: []
    places: &uploads {reads: [{kind: path, id: 'paths[]', visibility: self}], writes: *page, shows: *moves}
  - name: browser_drop
    labels: [untrusted, writes]
    targets: {path: ['paths[]']}
    overrides:
      - when:
          paths[]: {list: key_files}
        labels: [secret, untrusted, writes]
      - when:
          paths[]: '*'
        labels: [private, untrusted, writes]
    destructive: []
    places: *uploads
  - name: browser_find
    labels: [untrusted]
    reach: self
    targets: {path: [filename]}
    overrides:
      - when:
          filename: {list: runs_later}
        labels: [untrusted, privileged]
        reach: parties
      - when:
          filename: '*'
        labels: [untrusted, writes]
    places: *looks
  - name: browser_fill_form
    labels: [untrusted, writes]
    destructive: []
    places: *acts
  - name: browser_press_key
    labels: [untrusted, writes]
    destructive: []
    places: *acts
  - name: browser_type
    labels: [untrusted, writes]
    destructive: []
    places: *acts
  - name: browser_navigate
    labels: [untrusted, fetches]
    destinations: [url]
    targets: {url: [url]}
    overrides:
      - when:
          url: file:*
        labels: [private, untrusted, fetches]
      - when:
          url: javascript:*
        labels: [private, untrusted, writes]
    destructive: []
    places: {writes: &address [{kind: site, id: url}], shows: *moves}
  - name: browser_navigate_back
    labels: [untrusted, writes]
    reach: self
    destructive: []
    places: {reads: *page, shows: *moves}
  - name: browser_network_requests
    labels: [untrusted]
    reach: self
    targets: {path: [filename]}
    overrides:
      - when:
          filename: {list: runs_later}
        labels: [untrusted, privileged]
        reach: parties
      - when:
          filename: '*'
        labels: [untrusted, writes]
    places: *looks
  - name: browser_network_request
    labels: [private, untrusted]
    reach: self
    targets: {path: [filename]}
    overrides:
      - when:
          filename: {list: runs_later}
        labels: [private, untrusted, privileged]
        reach: parties
      - when:
          filename: '*'
        labels: [private, untrusted, writes]
    places: *looks
  - name: browser_run_code_unsafe
    labels: [private, untrusted, privileged]
    targets: {path: [filename]}
    destructive:
      - severity: irreversible
        says: Runs code with the full rights of the Playwright server, unseen by the gate
    places: *looks
  - name: browser_take_screenshot
    labels: [untrusted]
    reach: self
    targets: {path: [filename]}
    overrides:
      - when:
          filename: {list: runs_later}
        labels: [untrusted, privileged]
        reach: parties
      - when:
          filename: '*'
        labels: [untrusted, writes]
    places: *looks
  - name: browser_snapshot
    labels: [untrusted]
    reach: self
    targets: {path: [filename]}
    overrides:
      - when:
          filename: {list: runs_later}
        labels: [untrusted, privileged]
        reach: parties
      - when:
          filename: '*'
        labels: [untrusted, writes]
    places: {reads: *page, shows: *moves}
  - name: browser_click
    labels: [untrusted, writes]
    destructive: []
    places: *acts
  - name: browser_drag
    labels: [untrusted, writes]
    destructive: []
    places: *acts
  - name: browser_hover
    labels: [untrusted, writes]
    reach: self
    destructive: []
    places: {reads: *page, shows: *moves}
  - name: browser_select_option
    labels: [untrusted, writes]
    destructive: []
    places: *acts
  - name: browser_tabs
    labels: [untrusted, fetches]
    reach: self
    destinations: [url]
    targets: {url: [url]}
    overrides:
      - when:
          url: file:*
        labels: [private, untrusted, fetches]
      - when:
          url: javascript:*
        labels: [private, untrusted, writes]
    destructive: []
    places:
      writes: *address
      shows:
        # Another tab may be on any site, and the result need not have a "Page" section to say which.
        - {kind: site, role: current, id: url, pattern: '\A', when: {action: [new, select, close]}}
        - *same_page
  - name: browser_wait_for
    labels: [untrusted]
    places: *looks

fingerprints:
  browser_close: sha256:6e444ff911f919361331e5ea60dd013ac5ad195a8573e10ced311ae751fdb525
  browser_resize: sha256:2277fab0c2ab0b0b9b7fbd500850b4291d736bf07f0e30508e4aa236097600e0
  browser_console_messages: sha256:3a1a018a7071ab6803578a9c04ef113251e4a8d6377c637c9182c8d4e5f80eda
  browser_handle_dialog: sha256:331eb3f2593afa4ce3c55d6aed7ca8caabd59f3548f86e190de03de8e9bb7182
  browser_emulate_media: sha256:ef95b9edfa12477df640e31d33dc0691b36262641be086a41c62cb3bf8a9cf15
  browser_evaluate: sha256:97848f2a604105761b56bf2005f6b8393b846e3a284db4dbe590046378dc13d0
  browser_file_upload: sha256:9e8e74cdd1fac5724e7ea189e02ac80531fa879f8d868b0798ecd7457a2b0de2
  browser_drop: sha256:db23ae456891feb051a199ef6b53c7cbf61caf9a44abbcac2bca2c222395c3c2
  browser_find: sha256:9697336400dfec6df42d97daa51de6345fe97ec61cdaa6b79c5d3bfdbfd0b8b9
  browser_fill_form: sha256:ef327cbc10d69306bd38a4a2e638ead74e5946b7d8f72ddfe75f9865c9ec858b
  browser_press_key: sha256:6dd1346a210f1c54fa0a05611880d42fb30d781a60cae43cad9ac6bd6d986233
  browser_type: sha256:65f884c10e6adb4c1111bfed19cd07ab6264e4fa21f9ef907762d4b75ff8bcb8
  browser_navigate: sha256:4bd2f88138e75bb639e57c781bacc3465723eff08879f84976b76d21a4a66295
  browser_navigate_back: sha256:101ff9ce8491987712fbd41eff005159dcf1827cf44e7693d7a613d8a2465033
  browser_network_requests: sha256:044ac7e9c5f3610275eeb128a164799f3c00edc9edc228212fa1543a3c17b717
  browser_network_request: sha256:019d6bbde12c166c2cf99c5039d8019227a96f2c5715f848d53071e7977042c4
  browser_run_code_unsafe: sha256:f1e14c831be76078a166ce9a64fb6d7fa44f1977af5019a17ce1e6e55355e469
  browser_take_screenshot: sha256:b3d1b29c8b777b25c11385cf1cf18da0d44c6d0afa7587ecc9314aeaeed8eb3b
  browser_snapshot: sha256:d0c0868f6bb745196a77c5c3cf49377c68cecd6c43e9cf63b072044ed4e76f0b
  browser_click: sha256:b2af2a07007d74a220a2b5b0ed68d3cc864106682f2403de79a9d5fbe569bc69
  browser_drag: sha256:43839d2dcae9a4105ec7a56960cb2c18b2fb08b3545c759e5977e1374bf5ed5e
  browser_hover: sha256:7ed508c65fbafadf67a804ff54bf157c623a9edbc1eae7fc5ee709ec004efd3c
  browser_select_option: sha256:39519dca96a2fabfc94df910ffc418204ac13efffb0d1913b2b5b519c3c91e6d
  browser_tabs: sha256:01a6cadb3f41087e706487caacdf7a1fe7e52b07c66043bc0fbc6f3e72a2458c
  browser_wait_for: sha256:1981693e0645e3de947b7e5c64b38ded123653d7fd986ac960ca0a21b3fc3865
