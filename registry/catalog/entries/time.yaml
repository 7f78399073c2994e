version: 1
title: Time
labelled_by: model
tools:
  - {name: get_current_time, labels: []}
  - {name: convert_time, labels: []}
