hoist_link(hoist_test_machine hoist::pack)
