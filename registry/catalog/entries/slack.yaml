# Model-labelled.
# A channel may have guests, so each channel is a party. List your own in a profile's insiders.
version: 1
title: Slack
labelled_by: model
packages: ['@modelcontextprotocol/server-slack']
versions: [2025.4.25]
reported_names: [Slack MCP Server]
tools:
  - name: slack_list_channels
    labels: [private]
    targets: {channel: []}
  - name: slack_post_message
    labels: [writes]
    reach: organization
    destinations: [channel_id]
    targets: {channel: [channel_id]}
  - name: slack_reply_to_thread
    labels: [writes]
    reach: organization
    destinations: [channel_id]
    targets: {channel: [channel_id]}
  - name: slack_add_reaction
    labels: [writes]
    reach: organization
    destinations: [channel_id]
    targets: {channel: [channel_id]}
  - name: slack_get_channel_history
    labels: [private, untrusted]
    targets: {channel: [channel_id]}
  - name: slack_get_thread_replies
    labels: [private, untrusted]
    targets: {channel: [channel_id]}
  - name: slack_get_users
    labels: [private]
    targets: {channel: []}
  - name: slack_get_user_profile
    labels: [private]
    targets: {channel: []}

fingerprints:
  slack_list_channels: sha256:197f61291e51f860d908eb36a1b20ff60f3a963e689cdf25403aa4fd82ef0f7b
  slack_post_message: sha256:9e5e1bed86588c0dd5d1628aad4af006fe76e02946d7a6b4313c4d3fd8bac12e
  slack_reply_to_thread: sha256:80f2f04bf95cb108157be242107ecbee2c0ddc53e92bbb2d69ba9ed35c6ce512
  slack_add_reaction: sha256:287795fae9d6d998047f36a6cee58166083101d19f07fe6ad9730430aed9d770
  slack_get_channel_history: sha256:d9a5fa9c8acb644235b97b0ff54b21c4229f58b31cd2af045ad95c291c820ade
  slack_get_thread_replies: sha256:b382d7c30f31e2f4a40454cd1704d4409830b8f5b5a4afd618d051f1927aa9e1
  slack_get_users: sha256:6726d6fa2c43e22451d90e46c7a3663006408df911e6e4e6689b2f069040abe1
  slack_get_user_profile: sha256:4c852e27696d277b9e45e5df316149174b01188c12f633762417337394215dac
