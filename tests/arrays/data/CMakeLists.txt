hoist_link(hoist_test_data hoist::lower)
