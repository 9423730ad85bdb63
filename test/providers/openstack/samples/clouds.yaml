# One cloud for each way in which people write a login. None of them exists.
clouds:
  plain:
    auth:
      auth_url: "https://plain.example.com:5000/v3"
      username: "ci"
      password: "password"
      project_name: "Build farm"
      domain_name: "default"
    region_name: "North"
  by-ids:
    auth:
      auth_url: https://by-ids.example.com:5000/v3
      username: ci
      password: password
      project_id: 40417
      user_domain_id: d1
    region_name: South
    interface: admin
  unverified:
    auth: &usual
      auth_url: https://usual.example.com:5000/v3
      username: ci
      password: password
      project_name: Build farm
    region_name: North
    verify: False
  client-certificate:
    auth: *usual
    region_name: North
    cacert: ca.crt
    cert: client.crt
    key: client.key
  internal:
    auth: *usual
    region_name: South
    endpoint_type: internal
  token:
    auth:
      auth_url: https://token.example.com:5000/v3
      token: 00731
      project_name: Build farm
      domain_name: default
    region_name: North
  two-domains:
    auth:
      <<: *usual
      project_domain_name: Projects
      user_domain_name: People
    region_name: North
    interface: adminURL
  user-id:
    auth:
      auth_url: https://user-id.example.com:5000/v3
      user_id: 8812
      password: password
      project_name: Build farm
      project_domain_name: Projects
    region_name: North
  default-domain:
    auth:
      <<: *usual
      user_domain_name: People
      default_domain: default
    region_name: North
  split:
    auth:
      auth_url: https://split.example.com:5000/v3
      username: replaced-by-secure-yaml
      project_name: Build farm
    region_name: North
  regions:
    auth: *usual
    regions:
      - name: North
        values:
          auth:
            auth_url: https://north.example.com:5000/v3
      - South
  application-credential:
    auth_type: v3applicationcredential
    auth:
      auth_url: https://app.example.com:5000/v3
      application_credential_id: app-1
      application_credential_secret: password
    region_name: South
  devstack-style:
    auth:
      auth_url: http://192.0.2.7/identity
      password: password
      project_domain_id: default
      project_name: Build farm
      user_domain_id: default
      username: ci
    identity_api_version: '3'
    region_name: North
    volume_api_version: '3'
  v2:
    auth:
      <<: *usual
      auth_url: https://old.example.com:5000/v2.0
  v2-by-profile:
    profile: old-vendor
    auth:
      username: ci
      password: password
      project_name: Build farm
  v2-by-cloud-key:
    cloud: old-vendor
    auth:
      username: ci
      password: password
      project_name: Build farm
  kerberos:
    auth_type: v3kerberos
    auth: *usual
