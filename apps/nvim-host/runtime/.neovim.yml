# The globals that selene should know. lua-language-server checks their use.
base: lua51
globals:
  vim:
    any: true
  # It narrows types here, where a message would never be read.
  assert:
    args:
      - type: any
      - type: any
        required: false
