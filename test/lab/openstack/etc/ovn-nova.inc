# Since 2023.1, nova-compute starts a second time only if its driver saved the node's id.
[DEFAULT]
compute_driver = fake.FakeDriverWithoutFakeNodes
