hoist_link(hoist_test_prove hoist::rec)
