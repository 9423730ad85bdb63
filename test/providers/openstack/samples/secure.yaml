clouds:
  split:
    auth_type: password
    auth:
      username: ci
      password: password
