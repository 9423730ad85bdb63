# Nothing is sent to these addresses; see py/lab_designate.py.
- name: default
  ns_records:
    - { hostname: ns.lab.test., priority: 1 }
  nameservers:
    - { host: 127.0.0.1, port: @DESIGNATE@ }
  targets:
    - type: lab
      masters:
        - { host: 127.0.0.1, port: @DESIGNATE@ }
      options: { host: 127.0.0.1, port: @DESIGNATE@ }
