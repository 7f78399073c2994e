# Model-labelled.
# A call does not say who a file is shared with, so the file itself is the party of an edit.
# Sharing and inviting are privileged. Written for some of the server's tools.
version: 1
title: Google Workspace
labelled_by: model
packages: [workspace-mcp]
versions: [2.2.1]
reported_names: [google_workspace]
tools:
  - name: search_gmail_messages
    labels: [private, untrusted]
    targets: {account: [user_google_email]}
  - name: get_gmail_message_content
    labels: [private, untrusted]
    targets: {account: [user_google_email]}
  - name: get_gmail_attachment_content
    labels: [private, untrusted]
    targets: {account: [user_google_email]}
  - name: send_gmail_message
    labels: [writes]
    destinations: [to, cc, bcc]
    targets: {account: [user_google_email], path: ['attachments[].path']}
    overrides:
      - when:
          attachments[].path: ['*/.ssh/id_*', '*/.aws/credentials', '*/.kube/config', '*/.netrc', '*/.git-credentials', '*/.pgpass', '*/.gnupg/*']
        labels: [secret, writes]
        reach: public
      - when:
          reply_all: true
        labels: [private, writes]
        reach: public
      - when:
          forward_message_id: "?*"
        labels: [private, writes]
      - when:
          attachments[].path: '*'
        labels: [private, writes]
    destructive: []
  - name: draft_gmail_message
    labels: [writes]
    reach: self
    targets: {account: [user_google_email], path: ['attachments[].path']}
    overrides:
      - when:
          attachments[].url: '*'
        reach: parties
  - name: list_gmail_filters
    labels: [private]
    targets: {account: [user_google_email]}
  - name: manage_gmail_filter
    labels: [private, privileged]
    destinations: [filter_action.forward]
    targets: {account: [user_google_email]}
    destructive:
      - when:
          action: delete
          dry_run: false
        severity: irreversible
        says: Deletes the mail filter {filter_id}
      - when:
          action: apply
          dry_run: false
        severity: recoverable
        says: Applies a filter to mail that is already there, which may move it to the trash
  - name: modify_gmail_message_labels
    labels: [writes]
    reach: self
    targets: {account: [user_google_email]}
    destructive:
      - when:
          add_label_ids[]: [TRASH, SPAM]
        severity: recoverable
        says: Moves the message {message_id} to the trash or to spam
  - name: search_drive_files
    labels: [private, untrusted]
    targets: {account: [user_google_email]}
  - name: get_drive_file_content
    labels: [private, untrusted]
    targets: {account: [user_google_email], file: [file_id]}
  - name: get_drive_file_download_url
    labels: [private, untrusted]
    targets: {account: [user_google_email], file: [file_id]}
  - name: create_drive_folder
    labels: [writes]
    targets: {account: [user_google_email], folder: [parent_folder_id]}
    overrides:
      - when:
          parent_folder_id: root
        reach: self
  - name: create_drive_file
    labels: [writes]
    targets: {account: [user_google_email], folder: [folder_id], url: [fileUrl]}
    overrides:
      - when:
          fileUrl: "?*"
        labels: [private, writes]
        reach: parties
      - when:
          folder_id: root
        reach: self
  - name: import_to_google_doc
    labels: [private, writes]
    targets: {account: [user_google_email], folder: [folder_id], path: [file_path], url: [file_url]}
    overrides:
      - when:
          file_url: "?*"
        reach: parties
      - when:
          folder_id: root
        reach: self
  - name: import_to_google_slides
    labels: [private, writes]
    targets: {account: [user_google_email], folder: [folder_id], path: [file_path], url: [file_url]}
    overrides:
      - when:
          file_url: "?*"
        reach: parties
      - when:
          folder_id: root
        reach: self
  - name: check_drive_file_public_access
    labels: [private, untrusted]
    targets: {account: [user_google_email]}
  - name: get_drive_shareable_link
    labels: [private, untrusted]
    targets: {account: [user_google_email], file: [file_id]}
  - name: manage_drive_access
    labels: [private, privileged]
    destinations: [share_with, new_owner_email, 'recipients[].email', 'recipients[].domain']
    targets: {account: [user_google_email], file: [file_id]}
    overrides:
      - when:
          share_type: anyone
        reach: public
      - when:
          recipients[].share_type: anyone
        reach: public
      - when:
          action: update
        reach: public
    destructive:
      - when:
          action: transfer_owner
        severity: irreversible
        says: Gives away the ownership of {file_id} to {new_owner_email}
  - name: set_drive_file_permissions
    labels: [private, privileged]
    reach: public
    targets: {account: [user_google_email], file: [file_id]}
    destructive: []
  - name: get_events
    labels: [private, untrusted]
    targets: {account: [user_google_email], calendar: [calendar_id]}
  - name: manage_event
    labels: [privileged]
    destinations: [attendees]
    targets: {account: [user_google_email], calendar: [calendar_id]}
    overrides:
      - when:
          action: create
          calendar_id: primary
        reach: self
    destructive:
      - when:
          action: delete
        severity: recoverable
        says: Deletes the event {event_id}
  - name: modify_doc_text
    labels: [writes]
    destinations: [document_id]
    targets: {account: [user_google_email], file: [document_id]}
    destructive: []
  - name: insert_doc_elements
    labels: [writes]
    destinations: [document_id]
    targets: {account: [user_google_email], file: [document_id]}
  - name: create_table_with_data
    labels: [writes]
    destinations: [document_id]
    targets: {account: [user_google_email], file: [document_id]}
  - name: debug_table_structure
    labels: [private, untrusted]
    targets: {account: [user_google_email], file: [document_id]}
  - name: export_doc_to_pdf
    labels: [private, writes]
    reach: self
    destinations: [folder_id]
    targets: {account: [user_google_email], file: [document_id], folder: [folder_id]}
  - name: get_doc_as_markdown
    labels: [private, untrusted]
    targets: {account: [user_google_email], file: [document_id]}
  - name: manage_document_comment
    labels: [writes]
    destinations: [document_id]
    targets: {account: [user_google_email], file: [document_id]}
    destructive: []
  - name: modify_sheet_values
    labels: [writes]
    destinations: [spreadsheet_id]
    targets: {account: [user_google_email], file: [spreadsheet_id]}
    destructive:
      - when:
          clear_values: true
        severity: recoverable
        says: Clears {range_name} in the spreadsheet {spreadsheet_id}
  - name: manage_conditional_formatting
    labels: [writes]
    destinations: [spreadsheet_id]
    targets: {account: [user_google_email], file: [spreadsheet_id]}
    destructive: []
  - name: create_spreadsheet
    labels: [writes]
    targets: {account: [user_google_email], folder: [folder_id]}
    overrides:
      - when:
          folder_id: root
        reach: self
  - name: create_sheet
    labels: [writes]
    destinations: [spreadsheet_id]
    targets: {account: [user_google_email], file: [spreadsheet_id]}
  - name: resize_sheet_dimensions
    labels: [writes]
    destinations: [spreadsheet_id]
    targets: {account: [user_google_email], file: [spreadsheet_id]}
    destructive:
      - when:
          delete_rows[]: "?*"
        severity: recoverable
        says: Deletes the rows {delete_rows[]} of the spreadsheet {spreadsheet_id}
      - when:
          delete_row_range: "?*"
        severity: recoverable
        says: Deletes the rows {delete_row_range} of the spreadsheet {spreadsheet_id}
      - when:
          delete_columns[]: "?*"
        severity: recoverable
        says: Deletes the columns {delete_columns[]} of the spreadsheet {spreadsheet_id}
  - name: manage_named_range
    labels: [writes]
    destinations: [spreadsheet_id]
    targets: {account: [user_google_email], file: [spreadsheet_id]}
    destructive: []
  - name: manage_spreadsheet_comment
    labels: [writes]
    destinations: [spreadsheet_id]
    targets: {account: [user_google_email], file: [spreadsheet_id]}
    destructive: []
  - name: list_spaces
    labels: [private, untrusted]
    targets: {account: [user_google_email]}
  - name: send_message
    labels: [writes]
    destinations: [space_id]
    targets: {account: [user_google_email], space: [space_id]}
    destructive: []
  - name: get_form
    labels: [private, untrusted]
    targets: {account: [user_google_email], file: [form_id]}
  - name: get_form_response
    labels: [private, untrusted]
    targets: {account: [user_google_email], file: [form_id]}
  - name: list_form_responses
    labels: [private, untrusted]
    targets: {account: [user_google_email], file: [form_id]}
  - name: batch_update_form
    labels: [writes]
    reach: public
    destinations: [form_id]
    targets: {account: [user_google_email], file: [form_id]}
    destructive:
      - when:
          requests[].deleteItem: '*'
        severity: irreversible
        says: Deletes questions from the form {form_id}
  - name: create_presentation
    labels: [writes]
    reach: self
    targets: {account: [user_google_email]}
  - name: batch_update_presentation
    labels: [writes]
    destinations: [presentation_id]
    targets: {account: [user_google_email], file: [presentation_id]}
    destructive: []
  - name: list_presentation_comments
    labels: [private, untrusted]
    targets: {account: [user_google_email], file: [presentation_id]}
  - name: list_contacts
    labels: [private]
    targets: {account: [user_google_email]}
  - name: manage_contacts_batch
    labels: [writes]
    reach: self
    destinations: ['contacts[].email', 'contacts[].emails[].address', 'contacts[].emails[].value', 'updates[].email', 'updates[].emails[].address', 'updates[].emails[].value']
    targets: {account: [user_google_email]}
    destructive:
      - when:
          action: delete
        severity: recoverable
        says: Deletes the contacts {contact_ids[]}
  - name: get_search_engine_info
    labels: [private]
    targets: {account: [user_google_email]}
  - name: get_script_project
    labels: [private, untrusted]
    targets: {account: [user_google_email], file: [script_id]}
  - name: manage_script_content
    labels: [privileged]
    targets: {account: [user_google_email], file: [script_id]}
    destructive:
      - when:
          merge: false
        severity: irreversible
        says: Replaces every file of the script {script_id}
  - name: run_script_function
    labels: [private, untrusted, privileged]
    targets: {account: [user_google_email], file: [script_id]}
    destructive: []
  - name: manage_deployment
    labels: [privileged]
    reach: public
    targets: {account: [user_google_email], file: [script_id]}
    destructive:
      - when:
          action: delete
        severity: irreversible
        says: Deletes the deployment {deployment_id}, and its address with it
  - name: manage_script_project
    labels: [writes]
    reach: self
    destinations: [parent_id]
    targets: {account: [user_google_email], file: [script_id]}
    destructive:
      - when:
          action: delete
        severity: irreversible
        says: Deletes the script project {script_id}
  - name: get_script_version
    labels: [private]
    targets: {account: [user_google_email], file: [script_id]}
  - name: get_script_activity
    labels: [private]
    targets: {account: [user_google_email], file: [script_id]}
  - name: manage_script_trigger
    labels: [private, writes]
    reach: self
    targets: {account: [user_google_email], file: [script_id]}
    overrides:
      - when:
          action: list
        labels: [private]
    destructive:
      - when:
          action: delete
        severity: irreversible
        says: Deletes the trigger {trigger_id}, or those that run {handler_function}, of the script {script_id}

fingerprints:
  search_gmail_messages: sha256:bda772873e70f0221d0763e2cee522db2bf9f797091f161ce7c37d8e4912aec0
  get_gmail_message_content: sha256:653b27c8c4ae071c8a668b84cc274a5fce5724ce667b523d6a8c3f6cec7a57be
  get_gmail_attachment_content: sha256:cf834b908d3701f9e396e775e0bdb8a75514da6b6222d242906a00a783f44e5a
  send_gmail_message: sha256:7d867e8d7baf36ec4c8f8b1a827b2c6924b688f12214b543d6d594ff08143fe6
  draft_gmail_message: sha256:2759f36a79de6bf2413c2c24abd7516194f91079f3eeb834937f9f159d9c358f
  list_gmail_filters: sha256:d907f690c2aca36ebe35463ed4b0557a5296043d5f8855d3ed6dff8f4c3e587b
  manage_gmail_filter: sha256:9d009d7d6afb7e7a7bdc65b3f372f5bcb637fd1f99dc9573e61fb4876130b529
  modify_gmail_message_labels: sha256:0c6080e220c46f23ebebaa5f7e8d78e0537324e4d7c906b269263c7a0d79176a
  search_drive_files: sha256:1a7b3a1372f8d1bcfab5af7195991255e16484a69f9b0daa45fca479b95317c8
  get_drive_file_content: sha256:ab6d1903a1a75c6fd774f2427a4e82ca3935b040769ac637c4309afed2f48aa1
  get_drive_file_download_url: sha256:ff71f2cf4689821c91815aa702afdfeb702fa1478337d95e95f601e806e24f17
  create_drive_folder: sha256:a0e9901d02f2f085a38d30798e16e3959dce6c90c84b05e0446bebaca67e1718
  create_drive_file: sha256:764ac893343d2786efab39e8a7c3076b5d8f7650bb34493e9ce851be4d6d3060
  import_to_google_doc: sha256:e8054b52441287684c334bba7aa3b4b83d0216d1f546973b054906907bc8b4f4
  import_to_google_slides: sha256:1bfa5428986c4dc3a631f9c9229bb33636655005de46b3c6018bb62b524b43a6
  check_drive_file_public_access: sha256:73ec3efab57f4127b85c32b8297feb73ffd31534abdfc39ada3c407b4aca5fe8
  get_drive_shareable_link: sha256:630c954be1cf750fddcde00d0f784f00af0348cedd8e9a8bd9f98912fd70a89e
  manage_drive_access: sha256:5279d382deb7f36ac64f3b47d0efd2dc8f9b9d94e6a9858fcf15fc2c9beea625
  set_drive_file_permissions: sha256:ace78d86966276a04af04f7034ac73f991db68259d580c5c976b21e5b9fd8f9c
  get_events: sha256:73dafc00f0fc9218c93f657e079da3bcee03435c1d6bdcd54b4ec1ddb3100249
  manage_event: sha256:758cdc49727c1b55ef13810b35a8c3e42e7c28e07617b6288f8fb25e7ef0ab64
  modify_doc_text: sha256:9d8267b74472aaaec1fbed0ec0ec8b27ad67c419f7c64eb3173057571627fa7d
  insert_doc_elements: sha256:4e0c4e952285f1cc5b78f03f64a423d43199e0d2592a362290ea06f665f7e99f
  create_table_with_data: sha256:0760376031cde6ea09c12d2b0bf98b1d9267130d82d81a79013e0a8ea41447e9
  debug_table_structure: sha256:913fd83073950a4564fd80423eb023bc9d9d1a7183377220b81e3b7bbab0f4fb
  export_doc_to_pdf: sha256:682aa41dc51b18300c859d4d506b58973db902148c2c2714436267de9c4a0e0b
  get_doc_as_markdown: sha256:901cf5265b2c5dfa7076973767740ccb97ba3baa13c426226a43ebad0759ffe4
  manage_document_comment: sha256:da53becd2fae3b53782d537ea96ad61fc84617b4c525fa433a337c8b355ebb3e
  modify_sheet_values: sha256:29f1606dc44923b265c64a880daf56dd1dcc5751f4993350fd075b7047a741e8
  manage_conditional_formatting: sha256:733db9626f3ff99f69ca8c2cef758e2fab10a20e278e81a3b1b5e6a76a18ab0c
  create_spreadsheet: sha256:cf205b938166e27e7293fff159e5628a9667af11845be1937c6002a87fcf2b7f
  create_sheet: sha256:b2933fe0ed8348068cdf2c53ceeab6e0507917b1be95e9cb47d07ce94f62d555
  resize_sheet_dimensions: sha256:0ed6f4e94dd736393c025e77537e958a3f976060a8ab6fc50373e182873e5dfc
  manage_named_range: sha256:72e17366f86e00d46a6e037dcc7da53e92f18c1e7ff4891c51b3d1b2164fd52d
  manage_spreadsheet_comment: sha256:5e4a2a319b09144bd69353eb2c0b04381160e1da5971e22f852e9a38ea78b443
  list_spaces: sha256:07b5b852413f68974e2084094d274ffba5e9c17203867fd3091ce8838c4ef874
  send_message: sha256:d99f180bfb7d21e1729a6a810f9906a9d6315dc38c2d6157072e5d516ef04b84
  get_form: sha256:a68b10bd96d61d9f08d95b5a2f92222041f4782eb7197d08db3a0318debc2b47
  get_form_response: sha256:f52e62bc7b1393899ad3136322e7c894120d1d6f14a46f750b2a68ca1ddc6200
  list_form_responses: sha256:055d4a0c9b1298e739f35577be9e447597cd6ceb8f484f49dc5e3865e0743005
  batch_update_form: sha256:e1ebeb86520b703c11a78b94bc7940aadf30d3a9c14ec50df3b9a3b190b3c137
  create_presentation: sha256:c374488983bfa6d5f61fb6ddf5290a39276a522335e813aa34ae8f3aa9987e8c
  batch_update_presentation: sha256:90993b1a3d0fffa4bf2d5ec5200c773951f8cddd7e6e782c34b6a843e8409d2c
  list_presentation_comments: sha256:f107e919c8253b88ddc6206c54d3afb0477265bf1a08d12444e7f08d85d446f6
  list_contacts: sha256:4982322d07536437b2cf79b9ee46612e3db1cc469d758834f7c80746a89287cf
  manage_contacts_batch: sha256:9e107d9af9aa67c322a288a4eed41f7388cef2e0aa0db5245de6690f43aab3f5
  get_search_engine_info: sha256:ef4e552a9c94a90a97237a0d932579e960cb00b5d4307f2c49a50b2c4f7f24e4
  get_script_project: sha256:36dda3d9900d14bef17e4eb9056c76ac2c326e166208599e6650386944183bc6
  manage_script_content: sha256:e10a437309680758f4c501e4608b01e9e9bd0eab1505499879a64216a597881f
  run_script_function: sha256:310684fc4b1db154f4f2d3410e6bf0645f1b9ba3beb70a13b33ca72973490509
  manage_deployment: sha256:f173531b9e73ebf6f428e2ecaa0a29f24195bda741b941ee0296bdeca9a071d9
  manage_script_project: sha256:3a7650cbc94087fb614ae4828dbf3d58e0372f903eb2002a529a4ddee6b57db4
  get_script_version: sha256:19357912b2f56b6d25b00b284dfe78ba42de39a3aad251a7d496c4805cb85993
  get_script_activity: sha256:c087c62cb022ffd06399775ad17e512a6a8cd66dc3b35327ef31046bf60b843a
  manage_script_trigger: sha256:06ff6bd5e969c5308f302f231854170dd2c2c1d62783b08f4be029ce44ab02be
