public-clouds:
  old-vendor:
    auth:
      auth_url: https://vendor.example.com/v2.0/
